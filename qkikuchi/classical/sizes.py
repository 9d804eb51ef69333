"""Decide what is tested: the null model, the order, the level and the tensor. Nothing here is random."""

from dataclasses import dataclass, field
from math import comb
from typing import Any

import numpy as np

from qkikuchi.classical.centring import centre_edges, choose_null, require_order
from qkikuchi.classical.operator import require_fit
from qkikuchi.classical.tensor import CentredTensor
from qkikuchi.errors import InputError
from qkikuchi.hypergraph.checks import require_whole_number
from qkikuchi.hypergraph.hypergraph import Hypergraph, counted

MOST_ROWS_AT_DEFAULT_ORDER = 100_000_000
MOST_ROWS_AT_FULL_LEVEL = 100_000


@dataclass(frozen=True, eq=False)
class Sizes:
    """The Kikuchi matrix that a test looks at."""

    null: str
    vertices: int  # of the input; the tensor may have fewer
    edges: int  # distinct, of the order used
    order: int
    level: int
    tensor: CentredTensor = field(repr=False)
    tensor_ids: tuple[Any, ...] = field(repr=False)  # the caller's id for each of the tensor's vertices
    notes: tuple[str, ...] = field(repr=False)


def choose_sizes(
    hypergraph: Hypergraph,
    *,
    order: int | None = None,
    level: int | None = None,
    null: str | None = None,
    theta: float | None = None,
) -> Sizes:
    """Fill in the defaults, refuse what cannot be done, and centre the edges."""
    notes = list(hypergraph.notes)
    if null is None and theta is None:
        notes.append("By default, the null model keeps every vertex's degree.")
    null = choose_null(null, theta)
    if order is None:
        order = _default_order(hypergraph)
        notes.append(f"Order {order} was chosen by default.")
    edges = _even_order_edges(hypergraph, order)
    n = len(hypergraph.vertices)
    needed = np.bincount(edges.ravel(), minlength=n) > 0 if null == "degree" else np.ones(n, bool)
    if level is None:
        level = _default_level(needed, order)
        notes.append(f"Level {level} was chosen by default.")
    require_whole_number(f"At order {order} on {n:,} vertices, the level", level, order // 2, n - order // 2)
    kept = _kept_vertices(needed, order, level)
    require_fit(len(kept), order, level, np.float64)
    notes.append(_edges_used(hypergraph, order, n - len(kept)))
    tensor = centre_edges(np.searchsorted(kept, edges).astype(np.int32), len(kept), null, theta)
    ids = tuple(hypergraph.vertices[vertex] for vertex in kept)
    return Sizes(null, n, len(edges), order, level, tensor, ids, tuple(notes))


def _default_order(hypergraph: Hypergraph) -> int:
    """The smallest even size above 2 whose matrix is within reach, or else the smallest even size."""
    even = [size for size in hypergraph.sizes if size % 2 == 0]
    if not even:
        raise InputError(
            f"The Kikuchi test needs edges of an even size, and the hypergraph has "
            f"{hypergraph.describe_edges()}. Try data with edges of size 2, 4 or 6."
        )
    preferred = sorted(even, key=lambda size: (size == 2, size))

    def least_rows(size: int) -> int:
        return comb(len(np.unique(hypergraph.edges_of(size))), size // 2)

    return next((size for size in preferred if least_rows(size) <= MOST_ROWS_AT_DEFAULT_ORDER), even[0])


def _even_order_edges(hypergraph: Hypergraph, order: int) -> np.ndarray:
    require_whole_number("The order", order, 2)
    edges = require_order(hypergraph, order)
    if order % 2:
        raise InputError(
            f"The Kikuchi matrix needs an even order, not {order}. The hypergraph has "
            f"{hypergraph.describe_edges()}. Try an even size: the pairwise test uses the odd ones too."
        )
    return edges


def _default_level(needed: np.ndarray, order: int) -> int:
    n = len(_kept_vertices(needed, order, order))
    return order if n >= order + order // 2 and comb(n, order) <= MOST_ROWS_AT_FULL_LEVEL else order // 2


def _kept_vertices(needed: np.ndarray, order: int, level: int) -> np.ndarray:
    """A row with more than level - order/2 vertices that have no edge is zero, and such vertices are
    interchangeable. So that many of them give every eigenvalue of the whole matrix."""
    return np.flatnonzero(needed | (np.cumsum(~needed) <= level - order // 2))


def _edges_used(hypergraph: Hypergraph, order: int, dropped_vertices: int) -> str:
    used = hypergraph.sizes[order]
    note = f"The Kikuchi matrix uses {counted(used, 'edge')} of size {order}"
    if others := sum(hypergraph.sizes.values()) - used:
        note += f" and leaves out {others:,} of other sizes"
    if dropped_vertices:
        note += f"; it omits {counted(dropped_vertices, 'vertex', 'vertices')} without such an edge"
    return note + "."
