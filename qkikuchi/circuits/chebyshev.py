"""Chebyshev series in a walk's eigenvalue x, which are cosine series in its phase arccos(x)."""

from math import isqrt

import numpy as np


def walk_phase(eigenvalues: np.ndarray | float) -> np.ndarray:
    return np.arccos(np.clip(eigenvalues, -1, 1))


def series(coefficients: np.ndarray, eigenvalues: np.ndarray) -> np.ndarray:
    """The sum over k of coefficients[k] T_k(x), at each eigenvalue."""
    coarse, fine = _powers(eigenvalues, len(coefficients))
    side = fine.shape[1]
    square = np.pad(coefficients, (0, side**2 - len(coefficients))).reshape(side, side)
    return ((coarse @ square) * fine).real.sum(axis=1)


def moments(eigenvalues: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """The weighted sum of T_k over the eigenvalues, for each k < count."""
    coarse, fine = _powers(eigenvalues, count)
    return (coarse.T * weights @ fine).real.ravel()[:count]


def _powers(eigenvalues: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """exp(i k phase) is coarse[k // side] * fine[k % side], so long series become matrix products."""
    side = isqrt(count - 1) + 1
    angles = np.outer(walk_phase(eigenvalues), np.arange(side))
    return np.exp(1j * side * angles), np.exp(1j * angles)
