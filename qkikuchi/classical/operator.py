"""The Kikuchi matrix (Eq. 12) as a matrix-free operator."""

from functools import lru_cache
from math import comb

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse.linalg import LinearOperator

from qkikuchi.classical.tensor import CentredTensor
from qkikuchi.errors import InputError
from qkikuchi.hypergraph.subsets import all_subsets, rank
from qkikuchi.limits import require_memory


class KikuchiOperator(LinearOperator):
    """K[S, V] = A_{S xor V} on `level`-subsets in colex order."""

    def __init__(
        self, tensor: CentredTensor, level: int, dtype: DTypeLike = np.float64, device: str = "cpu"
    ) -> None:
        require_fit(tensor.vertices, tensor.order, level, dtype)
        super().__init__(np.dtype(dtype), (comb(tensor.vertices, level),) * 2)
        self.tensor, self.level = tensor, level
        n, half = tensor.vertices, tensor.order // 2
        self._flattening = np.append(tensor.dense(), 0).astype(dtype)[_unions(n, half, half)]
        self._rows = _unions(n, half, level - half)

    def _matvec(self, x: np.ndarray) -> np.ndarray:
        terms = self._flattening @ np.append(x, 0).astype(self.dtype)[self._rows]
        return np.bincount(self._rows.ravel(), terms.ravel(), len(x) + 1)[:-1].astype(self.dtype)

    def _adjoint(self) -> "KikuchiOperator":
        return self


def require_fit(vertices: int, order: int, level: int, dtype: DTypeLike = np.float64) -> None:
    """Refuse a level that does not exist or does not fit in memory."""
    half = order // 2
    if order < 2 or order % 2 or not half <= level <= vertices - half:
        raise InputError(f"Try an even order, and a level from {half} to {vertices - half}.")
    require_memory(product_cost(vertices, order, level, 0)[1], f"Level {level}", "Try a lower level.")


def product_cost(vertices: int, order: int, level: int, edges: int) -> tuple[int, int]:
    """The floating-point operations and the bytes of memory that one product takes."""
    halves, rests = comb(vertices, order // 2), comb(vertices, level - order // 2)
    return 2 * halves**2 * rests, 40 * halves * (halves + rests)


@lru_cache(maxsize=4)
def _unions(n: int, left: int, right: int) -> np.ndarray:
    """[P, Q] is the rank of P + Q, or one past the last rank where they meet."""
    pairs = np.empty((comb(n, left), comb(n, right), left + right), np.int32)
    pairs[..., :left], pairs[..., left:] = all_subsets(n, left)[:, None], all_subsets(n, right)
    pairs.sort()
    return np.where(np.diff(pairs).all(axis=-1), rank(pairs, n), comb(n, left + right))
