"""The compiled loop of the CPU product: gather, multiply and scatter, one tile of WIDTH rests at a time."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit, types
from numba.extending import overload

from qkikuchi.classical.kernel.lanes import WIDTH, gather, load, scatter_add, store, zero_tile, zeros
from qkikuchi.classical.kernel.offsets import ABSENT, write_offsets

# Nothing here allocates, so it can do without reference counts, which cost an atomic operation each.
_INLINED = {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_inlined = njit(**_INLINED)
_write_offsets = _inlined(write_offsets)


class Csr(NamedTuple):
    """Indices are unsigned, which spares Numba's test for a negative one."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


class Tile(NamedTuple):
    """One thread's working memory."""

    offsets: np.ndarray  # see offsets.py
    shared: np.ndarray  # for each vertex, whether it is in every rest
    live: np.ndarray  # the halves that avoid the shared vertices; no other has a term
    source: np.ndarray  # [Q, lane] = x[R+Q]
    sums: np.ndarray  # down @ source, for a sparse flattening
    target: np.ndarray  # M @ source


def new_tile(vertices: int, halves: np.ndarray, sums: int, dtype: np.dtype) -> Tile:
    return Tile(
        offsets=zero_tile(halves.shape[1] * vertices, np.dtype(np.int64)),
        shared=np.zeros(vertices, bool),
        live=np.zeros(len(halves), np.uint32),
        source=zero_tile(len(halves), dtype),
        sums=zero_tile(sums, dtype),
        target=zero_tile(len(halves), dtype),
    )


@njit(cache=True, nogil=True, _nrt=False)
def add_tiles(
    y: np.ndarray,
    x: np.ndarray,
    matrix: np.ndarray | tuple[Csr, Csr, Csr],
    halves: np.ndarray,
    binomials: np.ndarray,
    tile: Tile,
    start: int,
    stop: int,
) -> None:
    """Add to y the terms of K x whose rests have ranks in range(start, stop)."""
    for first in range(start, stop, WIDTH):
        _place_rests(tile, first, min(stop - first, WIDTH), binomials, halves.shape[1])
        live = tile.live[: _list_live(tile, halves)]
        for q in live:
            gather(tile.source, q, x, _rows(tile.offsets, halves, q))
        _multiply(matrix, tile, live)
        for p in live:
            scatter_add(tile.target, p, y, _rows(tile.offsets, halves, p))


@_inlined
def _place_rests(tile: Tile, first: int, count: int, binomials: np.ndarray, half: int) -> None:
    for lane in range(count):
        _write_offsets(tile.offsets, lane, first + lane, len(binomials) - 1 - half, binomials)
    for vertex in range(len(tile.shared)):
        for idle_lane in range(count, WIDTH):
            tile.offsets[vertex, idle_lane] = ABSENT
        shared = True
        for lane in range(WIDTH):
            shared &= tile.offsets[vertex, lane] == ABSENT
        tile.shared[vertex] = shared


@_inlined
def _list_live(tile: Tile, halves: np.ndarray) -> int:
    """List and count the live halves, and clear the source at the others."""
    count = 0
    for p in range(len(halves)):
        dead = False
        for j in range(halves.shape[1]):
            dead |= tile.shared[halves[p, j]]
        if dead:
            store(tile.source, p, zeros(tile.source))
        else:
            tile.live[count] = p
            count += 1
    return count


@_inlined
def _rows(offsets: np.ndarray, halves: np.ndarray, p: int) -> Any:
    """The rank of R+P in each lane, or a negative number where they meet."""
    n = len(offsets) // halves.shape[1]
    rows = load(offsets, halves[p, 0])
    for j in range(1, halves.shape[1]):
        rows += load(offsets, j * n + halves[p, j])
    return rows


def _multiply(matrix: Any, tile: Any, live: Any) -> None:
    """Set the live rows of the target. Numba picks one of the two bodies below by the matrix's type."""


@overload(_multiply, jit_options=_INLINED)
def _choose_multiply(matrix: Any, tile: Any, live: Any) -> Any:
    return _multiply_dense if isinstance(matrix, types.Array) else _multiply_sparse


def _multiply_dense(matrix: Any, tile: Any, live: Any) -> None:
    last = len(live) - 1
    for i in range(0, len(live), 4):  # four rows share each load of the source
        a, b, c, d = live[i], live[min(i + 1, last)], live[min(i + 2, last)], live[min(i + 3, last)]
        sum_a = sum_b = sum_c = sum_d = zeros(tile.source)
        for q in live:
            lanes = load(tile.source, q)
            sum_a += matrix[a, q] * lanes
            sum_b += matrix[b, q] * lanes
            sum_c += matrix[c, q] * lanes
            sum_d += matrix[d, q] * lanes
        store(tile.target, a, sum_a)
        store(tile.target, b, sum_b)
        store(tile.target, c, sum_c)
        store(tile.target, d, sum_d)


def _multiply_sparse(matrix: Any, tile: Any, live: Any) -> None:
    table, up, down = matrix
    for subset in range(len(tile.sums)):
        store(tile.sums, subset, _row_product(down, subset, tile.source))
    for p in live:
        store(tile.target, p, _row_product(table, p, tile.source) + _row_product(up, p, tile.sums))


@_inlined
def _row_product(matrix: Csr, row: int, lanes: np.ndarray) -> Any:
    starts, columns, values = matrix
    k, stop = np.int64(starts[row]), np.int64(starts[row + 1])
    a = b = c = d = zeros(lanes)  # four sums, so that no addition waits for the one before
    while k + 4 <= stop:
        a += values[k] * load(lanes, columns[k])
        b += values[k + 1] * load(lanes, columns[k + 1])
        c += values[k + 2] * load(lanes, columns[k + 2])
        d += values[k + 3] * load(lanes, columns[k + 3])
        k += 4
    while k < stop:
        a += values[k] * load(lanes, columns[k])
        k += 1
    return (a + b) + (c + d)
