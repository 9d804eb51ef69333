"""The product of two vectors on subsets, in colex order.

The subsets without the top vertex come first, and then those with it. So a product on n vertices is three
products on n - 1: the top vertex is in neither factor, in the left one or in the right one.
"""

from math import comb, sqrt

import numpy as np
from numba import njit

from qkikuchi.hypergraph.subsets import binomials

_TERMS_PER_CALL = 2**24  # which Ctrl-C cannot interrupt


def symmetric_product(
    left: np.ndarray, left_size: int, right: np.ndarray, right_size: int, n: int
) -> np.ndarray:
    """At each subset, the sum of left[T] right[the rest] over its parts T, over the root of their number."""
    size = left_size + right_size
    product = np.zeros(comb(n, size))
    pending = np.zeros((2 * size + 1, 6), np.int64)  # vertices, the two sizes, and where each vector starts
    pending[0, :3], count = (n, left_size, right_size), 1
    while count:
        count = _add_terms(product, left, right, binomials(n, size), pending, count, _TERMS_PER_CALL)
    product /= sqrt(comb(size, right_size))
    return product


@njit(cache=True, nogil=True)
def _add_terms(
    product: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    choose: np.ndarray,
    pending: np.ndarray,
    count: int,
    terms: int,
) -> int:
    """Work off about this many terms from a stack of `count` products, and say how many remain."""
    while count and terms > 0:
        count -= 1
        n, a, b, at, left_at, right_at = pending[count]
        if a == 0 or b == 0:
            for i in range(choose[a + b, n]):
                product[at + i] += left[left_at + (i if a else 0)] * right[right_at + (i if b else 0)]
            terms -= choose[a + b, n]
        elif n >= a + b:
            with_top = at + choose[a + b, n - 1]
            pending[count] = n - 1, a, b, at, left_at, right_at
            pending[count + 1] = n - 1, a - 1, b, with_top, left_at + choose[a, n - 1], right_at
            pending[count + 2] = n - 1, a, b - 1, with_top, left_at, right_at + choose[b, n - 1]
            count += 3
    return count
