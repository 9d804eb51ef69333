"""The arithmetic that Lanczos needs, on vectors in the host's memory. The GPU has its own, in gpu.py."""

import numpy as np
from numba import njit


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
    for i in range(len(target)):
        target[i] += factor * term[i]
    total = 0.0
    for i in range(len(target)):
        total += np.float64(target[i]) * other[i]
    return total
