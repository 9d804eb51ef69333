"""The product on the CPU: tiles dealt out to threads, each of which adds into a result of its own."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from qkikuchi.classical.kernel.flattening import Flattening, SparseFlattening, halves_of
from qkikuchi.classical.kernel.lanes import WIDTH
from qkikuchi.classical.kernel.method import Method
from qkikuchi.classical.kernel.moves import margin_of
from qkikuchi.classical.kernel.threads import cores, run_together
from qkikuchi.classical.kernel.tiles import Csr, Tile, add_tiles, new_tile
from qkikuchi.hypergraph.subsets import binomials

_WORK_PER_CALL = 200_000_000  # a few milliseconds, since Ctrl-C waits for the compiled call to end


class CpuProduct:
    def __init__(self, flattening: Flattening, method: Method) -> None:
        self._method, self._sums = method, 0
        self._margin = margin_of(method.vertices)
        self._inside = slice(self._margin, -self._margin)
        self._matrix: np.ndarray | tuple[Csr, ...]
        if isinstance(flattening, SparseFlattening):
            self._matrix, self._sums = tuple(map(_arrays, flattening)), flattening.down.shape[0]
        else:
            self._matrix = flattening
        self._idle_tiles: list[Tile] = []  # making one takes as long as a small product

    def __call__(self, x: np.ndarray) -> np.ndarray:
        method = self._method
        x = self._with_margins(x)
        threads = method.threads(cores())
        tiles = _ceil_divide(method.rests, WIDTH)
        calls = threads * _ceil_divide(method.work, threads * _WORK_PER_CALL)
        step = WIDTH * _ceil_divide(tiles, calls)
        results = [np.empty(len(x), x.dtype) for _ in range(threads)]
        # The deal is fixed in advance, so that rounding does not depend on which thread runs faster.
        firsts = range(0, method.rests, step)
        run_together(lambda i: self._add_share(results[i], x, firsts[i::threads], step), threads)
        for result in results[1:]:
            results[0] += result
        results[0][: self._margin] = 0
        return results[0][self._inside]

    def _with_margins(self, x: np.ndarray) -> np.ndarray:
        """The vector as the kernel takes it. One that this product returned is in that form already."""
        size, whole = len(x) + 2 * self._margin, x.base
        if (
            isinstance(whole, np.ndarray)
            and whole.shape == (size,)
            and whole.flags.carray
            and whole[self._inside].__array_interface__ == x.__array_interface__
            and not whole[: self._margin].any()
        ):
            return whole
        whole = np.empty(size, x.dtype)
        whole[: self._margin], whole[self._inside], whole[-self._margin :] = 0, x, 0
        return whole

    def _add_share(self, y: np.ndarray, x: np.ndarray, firsts: range, step: int) -> Iterator[None]:
        method = self._method
        halves = halves_of(method.vertices, method.half)
        table = binomials(method.vertices, method.level)
        try:
            tile = self._idle_tiles.pop()
        except IndexError:
            tile = new_tile(method.vertices, method.level, halves, self._sums, x.dtype)
        y.fill(0)  # np.zeros would be read before it is written, for which Linux gives up its huge pages
        for first in firsts:
            add_tiles(y, x, self._matrix, table, tile, first, min(first + step, method.rests))
            yield
        self._idle_tiles.append(tile)


def _arrays(matrix: csr_array) -> Csr:
    starts, columns = (indices.view(f"u{indices.itemsize}") for indices in (matrix.indptr, matrix.indices))
    return Csr(starts, columns, matrix.data)


def _ceil_divide(numerator: int, denominator: int) -> int:
    return -(-numerator // denominator)
