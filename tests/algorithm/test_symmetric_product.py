from itertools import combinations
from math import comb, sqrt

import numpy as np
import pytest

from qkikuchi.algorithm.symmetric_product import symmetric_product


def colex(n, size):
    return sorted(combinations(range(n), size), key=lambda subset: subset[::-1])


@pytest.mark.parametrize(("n", "a", "b"), [(2, 1, 1), (9, 2, 1), (8, 4, 4), (10, 4, 2), (11, 3, 6)])
def test_it_sums_over_every_way_to_cut_a_subset(n, a, b, monkeypatch):
    monkeypatch.setattr("qkikuchi.algorithm.symmetric_product._TERMS_PER_CALL", 7)  # so that it must resume
    rng = np.random.default_rng(0)
    left, right = rng.normal(size=comb(n, a)), rng.normal(size=comb(n, b))
    sums = dict.fromkeys(colex(n, a + b), 0.0)
    for part, x in zip(colex(n, a), left, strict=True):
        for rest, y in zip(colex(n, b), right, strict=True):
            if not set(part) & set(rest):
                sums[tuple(sorted(part + rest))] += x * y / sqrt(comb(a + b, a))
    assert symmetric_product(left, a, right, b, n) == pytest.approx(list(sums.values()))
