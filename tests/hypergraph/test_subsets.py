from itertools import combinations
from math import prod

import numpy as np
import pytest

from qkikuchi.hypergraph.subsets import all_subsets, subset_products


@pytest.mark.parametrize(("n", "size"), [(0, 0), (3, 0), (3, 1), (3, 3), (3, 4), (9, 4), (70, 68)])
def test_subsets_and_their_products_come_in_colex_order(n, size):
    expected = sorted(combinations(range(n), size), key=lambda subset: subset[::-1])
    assert list(map(tuple, all_subsets(n, size).tolist())) == expected
    if 1 <= size <= n:
        weights = np.random.default_rng(0).uniform(0.5, 2, n)
        np.testing.assert_allclose(subset_products(weights, size), [prod(weights[list(s)]) for s in expected])
