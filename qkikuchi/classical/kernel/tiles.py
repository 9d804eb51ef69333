"""The compiled loop of the CPU product: gather, multiply and scatter, one tile of WIDTH rests at a time."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit, types
from numba.extending import overload

from qkikuchi.classical.kernel.lanes import INLINED, WIDTH, inlined, load, store, zero_tile, zeros
from qkikuchi.classical.kernel.moves import Route, gather_run, new_route, plan_route, scatter_run
from qkikuchi.classical.kernel.placement import new_placement, place_rests
from qkikuchi.classical.kernel.strips import STRIP


class Csr(NamedTuple):
    """Indices are unsigned, which spares Numba's test for a negative one."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray | None  # None where all are one, which saves a third of the loads


class Sparse(NamedTuple):
    """M = factor * table + diagonal + up @ down."""

    factor: np.floating
    table: Csr
    diagonal: np.ndarray
    up: Csr
    down: Csr


class Tile(NamedTuple):
    """One thread's working memory."""

    route: Route
    live: np.ndarray  # the halves that avoid the shared vertices; no other has a term
    live_runs: np.ndarray  # where each run starts among those, and then their number
    source: np.ndarray  # [Q, lane] = x[R+Q]
    sums: np.ndarray  # down @ source, for a sparse flattening
    target: np.ndarray  # M @ source, for one run


def new_tile(vertices: int, level: int, halves: np.ndarray, sums: int, dtype: np.dtype) -> Tile:
    route = new_route(new_placement(vertices, halves.shape[1], level), halves)
    return Tile(
        route=route,
        live=np.zeros(len(halves), np.uint32),
        live_runs=np.zeros_like(route.runs),
        source=zero_tile(len(halves) + STRIP, dtype),
        sums=zero_tile(sums, dtype),
        target=zero_tile(vertices + STRIP, dtype),
    )


@njit(cache=True, nogil=True, _nrt=False)
def add_tiles(
    x: np.ndarray,
    matrix: np.ndarray | Sparse,
    binomials: np.ndarray,
    y: np.ndarray,
    tile: Tile,
    start: int,
    stop: int,
    clear: bool,
) -> None:
    """Add to y the terms of K x whose rests have ranks in range(start, stop). Both vectors have margins."""
    if clear:  # np.zeros would be read before it is written, for which Linux gives up its huge pages
        for i in range(len(y)):
            y[i] = 0
    route, _, live_runs, source, _, target = tile
    runs = range(len(route.runs) - 1)
    for first in range(start, stop, WIDTH):
        place_rests(route.placement, first, min(stop - first, WIDTH), binomials)
        plan_route(route)
        _list_live(tile)
        for run in runs:
            if live_runs[run] < live_runs[run + 1]:
                gather_run(route, run, x, source, route.runs[run])
            else:
                for p in range(route.runs[run], route.runs[run + 1]):
                    store(source, p, zeros(source))
        for run in runs:
            if live_runs[run] < live_runs[run + 1]:
                _multiply(matrix, tile, run)
                scatter_run(route, run, y, target, 0)


@inlined
def _list_live(tile: Tile) -> None:
    halves, runs, shared = tile.route.halves, tile.route.runs, tile.route.placement.shared
    count = np.uint64(0)
    for run in range(len(runs) - 1):
        first, dead = runs[run], False
        for j in range(1, halves.shape[1]):
            dead |= shared[halves[first, j]]
        for q in range(0 if dead else runs[run + 1] - first):
            tile.live[count] = first + q
            count += np.uint64(not shared[q])
        tile.live_runs[run + 1] = count


def _multiply(matrix: Any, tile: Any, run: Any) -> None:
    """Set the target to the run's live rows of M @ source. The matrix's type picks a body below."""


@overload(_multiply, jit_options=INLINED)
def _choose_multiply(matrix: Any, tile: Any, run: Any) -> Any:
    return _multiply_dense if isinstance(matrix, types.Array) else _multiply_sparse


def _multiply_dense(matrix: Any, tile: Any, run: Any) -> None:
    live, first, last = tile.live, tile.route.runs[run], tile.live_runs[run + 1] - 1
    for i in range(tile.live_runs[run], last + 1, 4):  # four rows share each load of the source
        a, b, c, d = live[i], live[min(i + 1, last)], live[min(i + 2, last)], live[min(i + 3, last)]
        sum_a = sum_b = sum_c = sum_d = zeros(tile.source)
        for k in range(tile.live_runs[-1]):
            q = live[k]
            lanes = load(tile.source, q)
            sum_a += matrix[a, q] * lanes
            sum_b += matrix[b, q] * lanes
            sum_c += matrix[c, q] * lanes
            sum_d += matrix[d, q] * lanes
        store(tile.target, a - first, sum_a)
        store(tile.target, b - first, sum_b)
        store(tile.target, c - first, sum_c)
        store(tile.target, d - first, sum_d)


def _multiply_sparse(matrix: Any, tile: Any, run: Any) -> None:
    factor, table, diagonal, up, down = matrix
    if tile.live_runs[run] == 0:  # this is the tile's first live run
        for subset in range(len(tile.sums)):
            store(tile.sums, subset, _row_product(down, subset, tile.source))
    for i in range(tile.live_runs[run], tile.live_runs[run + 1]):
        p = tile.live[np.uint64(i)]
        background = diagonal[p] * load(tile.source, p) + _row_product(up, p, tile.sums)
        store(
            tile.target, p - tile.route.runs[run], background + factor * _row_product(table, p, tile.source)
        )


@inlined
def _row_product(matrix: Csr, row: int, lanes: np.ndarray) -> Any:
    starts, columns, values = matrix
    k, stop = np.int64(starts[row]), np.int64(starts[row + 1])
    a = zeros(lanes)
    if k + 4 <= stop:
        b = c = d = a  # four sums, so that no addition waits for the one before
        while k + 4 <= stop:
            a += _term(values, columns, k, lanes)
            b += _term(values, columns, k + 1, lanes)
            c += _term(values, columns, k + 2, lanes)
            d += _term(values, columns, k + 3, lanes)
            k += 4
        a = (a + b) + (c + d)
    for left in range(3):
        if k + left < stop:
            a += _term(values, columns, k + left, lanes)
    return a


@inlined
def _term(values: np.ndarray | None, columns: np.ndarray, k: int, lanes: np.ndarray) -> Any:
    if values is None:
        return load(lanes, columns[k])
    return values[k] * load(lanes, columns[k])
