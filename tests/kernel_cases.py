"""Tensors for the tests of the operator and of Lanczos."""

from itertools import combinations

import numpy as np

from qkikuchi.classical.tensor import CentredTensor


def real_tensor(n, order, density, background=True, seed=0):
    """A table of arbitrary reals, in no particular order, less an uneven background with one zero weight."""
    rng = np.random.default_rng(seed)
    subsets = np.array(list(combinations(range(n), order)))
    edges = rng.permutation(subsets)[: round(density * len(subsets))]
    weights = rng.uniform(0.2, 1.3, n) * (np.arange(n) != n // 2) if background else None
    return CentredTensor(n, edges, rng.normal(size=len(edges)), weights, scale=1.7)


def assert_close(actual, expected, dtype):
    """Equal to within the rounding of `dtype`, on the scale of the largest entry."""
    tolerance = 100 * np.finfo(dtype).eps * np.abs(expected).max()
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)
