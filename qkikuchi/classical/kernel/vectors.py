"""The arithmetic that Lanczos needs, on vectors in the host's memory. The GPU has its own, in gpu.py."""

import numpy as np
from numba import njit

_BLOCK = 1024  # entries that stay in the cache from the addition to the inner product


class Vectors:
    def upload(self, vector: np.ndarray) -> np.ndarray:
        return vector

    def download(self, vector: np.ndarray) -> np.ndarray:
        return vector

    def add_then_dot(self, target: np.ndarray, factor: float, term: np.ndarray, other: np.ndarray) -> float:
        """Add factor * term to the target, and return its inner product with `other`, summed in float64."""
        return _add_then_dot(target, factor, term, other)


# Not BLAS, whose idle threads spin on the cores that the next product needs.
@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _add_then_dot(target: np.ndarray, factor: float, term: np.ndarray, other: np.ndarray) -> float:
    total = 0.0
    for first in range(0, len(target), _BLOCK):
        block, terms, others = target[first : first + _BLOCK], term[first:], other[first:]
        for i in range(len(block)):
            block[i] += factor * terms[i]
        for i in range(len(block)):  # a loop of its own, since `other` may be the target
            total += np.float64(block[i]) * others[i]
    return total
