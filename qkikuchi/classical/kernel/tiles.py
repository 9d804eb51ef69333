"""The compiled loop of the CPU product: gather, multiply and scatter, one tile of WIDTH rests at a time."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit, types
from numba.extending import overload

from qkikuchi.classical.kernel.lanes import (
    INLINED,
    WIDTH,
    gather,
    inlined,
    load,
    locate,
    prefetch,
    scatter_add,
    store,
    zero_tile,
    zeros,
)
from qkikuchi.classical.kernel.placement import Placement, new_placement, place_rests

_BATCH = 16  # halves whose entries are on their way from memory at once
_CACHED_ROWS = 2**20  # a shorter vector gains nothing from being fetched ahead


class Csr(NamedTuple):
    """Indices are unsigned, which spares Numba's test for a negative one."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


class Tile(NamedTuple):
    """One thread's working memory."""

    placement: Placement
    live: np.ndarray  # the halves that avoid the shared vertices; no other has a term
    source: np.ndarray  # [Q, lane] = x[R+Q]
    sums: np.ndarray  # down @ source, for a sparse flattening
    target: np.ndarray  # M @ source, for one batch of halves
    addresses: np.ndarray  # of that batch's entries in x or y
    nothing: np.ndarray  # zeros, read in place of x where R meets Q
    waste: np.ndarray  # written in place of y where R meets P


def new_tile(vertices: int, level: int, halves: np.ndarray, sums: int, dtype: np.dtype) -> Tile:
    return Tile(
        placement=new_placement(vertices, halves.shape[1], level),
        live=np.zeros(len(halves), np.uint32),
        source=zero_tile(len(halves), dtype),
        sums=zero_tile(sums, dtype),
        target=zero_tile(_BATCH, dtype),
        addresses=zero_tile(_BATCH, np.dtype(np.int64)),
        nothing=zero_tile(1, dtype),
        waste=zero_tile(1, dtype),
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
        place_rests(tile.placement, first, min(stop - first, WIDTH), binomials)
        live = tile.live[: _list_live(tile, halves)]
        for i in range(0, len(live), _BATCH):
            batch = live[i : i + _BATCH]
            _locate(tile, halves, batch, x, tile.nothing)
            for slot in range(len(batch)):
                gather(tile.source, batch[slot], tile.addresses, slot)
        for i in range(0, len(live), _BATCH):
            batch = live[i : i + _BATCH]
            _locate(tile, halves, batch, y, tile.waste)
            _multiply(matrix, tile, live, i, len(batch))
            for slot in range(len(batch)):
                scatter_add(tile.target, slot, tile.addresses, slot)


@inlined
def _list_live(tile: Tile, halves: np.ndarray) -> int:
    """List and count the live halves, and clear the source at the others."""
    count = 0
    for p in range(len(halves)):
        dead = False
        for j in range(halves.shape[1]):
            dead |= tile.placement.shared[halves[p, j]]
        if dead:
            store(tile.source, p, zeros(tile.source))
        else:
            tile.live[count] = p
            count += 1
    return count


@inlined
def _locate(tile: Tile, halves: np.ndarray, batch: np.ndarray, vector: np.ndarray, spare: np.ndarray) -> None:
    for slot in range(len(batch)):
        locate(tile.addresses, slot, vector, _rows(tile.placement.offsets, halves, batch[slot]), spare)
    if len(vector) > _CACHED_ROWS:
        # Entries are mostly adjacent along the lanes, or else along the halves: these lanes cover both.
        for slot in range(len(batch)):
            for lane in (0, WIDTH // 2, WIDTH - 1, 2 * slot % WIDTH, 2 * slot % WIDTH + 1):
                prefetch(tile.addresses[slot, lane])


@inlined
def _rows(offsets: np.ndarray, halves: np.ndarray, p: int) -> Any:
    """The rank of R+P in each lane, or a negative number where they meet."""
    n = len(offsets) // halves.shape[1]
    rows = load(offsets, halves[p, 0])
    for j in range(1, halves.shape[1]):
        rows += load(offsets, j * n + halves[p, j])
    return rows


def _multiply(matrix: Any, tile: Any, live: Any, first: Any, count: Any) -> None:
    """Set the target to `count` live rows from `first` on. The matrix's type picks a body below."""


@overload(_multiply, jit_options=INLINED)
def _choose_multiply(matrix: Any, tile: Any, live: Any, first: Any, count: Any) -> Any:
    return _multiply_dense if isinstance(matrix, types.Array) else _multiply_sparse


def _multiply_dense(matrix: Any, tile: Any, live: Any, first: Any, count: Any) -> None:
    last = len(live) - 1
    for slot in range(0, count, 4):  # four rows share each load of the source
        i = first + slot
        a, b, c, d = live[i], live[min(i + 1, last)], live[min(i + 2, last)], live[min(i + 3, last)]
        sum_a = sum_b = sum_c = sum_d = zeros(tile.source)
        for q in live:
            lanes = load(tile.source, q)
            sum_a += matrix[a, q] * lanes
            sum_b += matrix[b, q] * lanes
            sum_c += matrix[c, q] * lanes
            sum_d += matrix[d, q] * lanes
        store(tile.target, slot, sum_a)
        store(tile.target, slot + 1, sum_b)
        store(tile.target, slot + 2, sum_c)
        store(tile.target, slot + 3, sum_d)


def _multiply_sparse(matrix: Any, tile: Any, live: Any, first: Any, count: Any) -> None:
    table, up, down = matrix
    if first == 0:
        for subset in range(len(tile.sums)):
            store(tile.sums, subset, _row_product(down, subset, tile.source))
    for slot in range(count):
        p = live[first + slot]
        store(tile.target, slot, _row_product(table, p, tile.source) + _row_product(up, p, tile.sums))


@inlined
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
