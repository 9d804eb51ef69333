"""How large an eigenvalue f plants, for each unit of beta and each entry in a row of the Kikuchi matrix.

A product state certifies the least, and no state passes the top eigenvalue of f's flattening.
"""

from math import sqrt

import numpy as np

from qkikuchi.models.affinity import whiten
from qkikuchi.models.block_model import BlockModel
from qkikuchi.models.characteristic import contract
from qkikuchi.models.hsbm import HSBM

_RANDOM_STARTS = 16
_MOST_STEPS = 300


def strength(model: BlockModel) -> tuple[float, float]:
    """The least and the most, for an even order."""
    k, half = model.communities, model.order // 2
    if isinstance(model, HSBM):  # f is a sum of k tensor powers of vectors that form a simplex
        each, cosine = ((k - 1) / k**2) ** half, (-1 / (k - 1)) ** half
        return each * (1 + (k - 1) * cosine**2), each * max(1 + (k - 1) * cosine, 1 - cosine)
    least = _best_product(whiten(model.affinity, model.order))
    return least / k**half, float(np.linalg.eigvalsh(model.affinity.reshape(k**half, -1))[-1]) / k**half


def _best_product(f: np.ndarray) -> float:
    """The largest f[u, ..., u] that a shifted power method finds. Any unit u certifies its own value."""
    k, size, best = len(f), float(np.linalg.norm(f)), 0.0
    if not size:
        return 0.0
    for u in [*(np.eye(k) - 1 / k), *np.random.default_rng(0).standard_normal((_RANDOM_STARTS, k))]:
        u, value = u / sqrt(u @ u), -np.inf
        for _ in range(_MOST_STEPS):
            gradient = contract(f, *[u] * (f.ndim - 1))
            previous, value = value, float(gradient @ u)
            if abs(value - previous) < 1e-9 * size:
                break
            u = gradient + 2 * size * u
            u /= sqrt(u @ u)
        best = max(best, value)
    return best if best > 1e-6 * size else 0.0
