"""Odd orders: join pairs of edges over a shared vertex, which gives a tensor of order 2 (p - 1).

B_T sums A_{P + v} A_{Q + v} over the vertices v outside T and the ways to halve T into P and Q. Contracting
the table alone would leave a term from the pairs' noise that hides the signal, so all of A is contracted.
Where that would fill too large a table, a sample of the background stands in for it. The sample depends on
the weights alone, so the data and its null draws go through the very same map.
"""

from functools import lru_cache
from itertools import combinations
from math import comb, isqrt, sqrt

import numpy as np
from scipy.sparse import csr_array, triu

from qkikuchi.classical.tensor import CentredTensor, elementary_symmetric
from qkikuchi.hypergraph.subsets import all_subsets, rank, unrank

_AFFORDABLE_ENTRIES = 1_200_000  # of the flattening, which holds each of the table's once for each halving
_MOST_SAMPLES_PER_EDGE = 7  # r samples an edge multiply the noise by 1 + 1 / r, and the table by (1 + r)^2


def matrix_order(order: int) -> int:
    """The order of the tensor that the Kikuchi matrix is built from."""
    return 2 * (order - 1) if order % 2 else order


def even_tensor(tensor: CentredTensor) -> CentredTensor:
    """The tensor itself if its order is even, or else its contraction, scaled to entries of like size."""
    if tensor.order % 2 == 0:
        return tensor
    n, order = tensor.vertices, matrix_order(tensor.order)
    samples = _samples_per_edge(_expected_degrees(tensor), order)
    sets, values = _contract_sparse(*_signed_edges(tensor, samples), n) if samples else _contract_all(tensor)
    terms = comb(order, order // 2) // 2 * (n - order)
    return CentredTensor(n, sets, values, None, tensor.scale**2 / sqrt(terms))


def contracted_entries(degrees: np.ndarray, order: int) -> int:
    """About how many entries the table has, for edges of this odd order."""
    samples = _samples_per_edge(degrees, matrix_order(order))
    return _pairs(degrees) * (1 + samples) ** 2 if samples else comb(len(degrees), matrix_order(order))


def _expected_degrees(tensor: CentredTensor) -> np.ndarray:
    if tensor.weights is None:
        return np.bincount(tensor.edges.ravel(), minlength=tensor.vertices)
    edges = elementary_symmetric(tensor.weights, tensor.order)
    return tensor.weights * (edges * tensor.order / tensor.weights.sum())


def _pairs(degrees: np.ndarray) -> int:
    return max(round(float(degrees @ degrees) / 2), 1)


def _samples_per_edge(degrees: np.ndarray, order: int) -> int:
    """Zero where the whole table is no larger than a sampled one."""
    affordable = _AFFORDABLE_ENTRIES // comb(order, order // 2)
    samples = min(max(isqrt(affordable // _pairs(degrees)) - 1, 1), _MOST_SAMPLES_PER_EDGE)
    return samples if _pairs(degrees) * (1 + samples) ** 2 < comb(len(degrees), order) else 0


def _contract_all(tensor: CentredTensor) -> tuple[np.ndarray, np.ndarray]:
    n, half = tensor.vertices, tensor.order - 1
    links = _links(all_subsets(n, tensor.order), tensor.dense() / tensor.scale, n)[1].toarray()
    sets, places = _halvings(n, half)
    return sets, (links @ links.T).ravel()[places].sum(axis=0)


@lru_cache(maxsize=1)  # null draws share them
def _halvings(n: int, half: int) -> tuple[np.ndarray, np.ndarray]:
    """Every set of twice this size, and for each way to halve it a flat index into pairs of halves."""
    sets = np.asfortranarray(all_subsets(n, 2 * half))
    ranks = np.array([rank(sets[:, chosen], n) for chosen in combinations(range(2 * half), half)])
    ways = len(ranks) // 2  # complements come in the opposite order
    return sets, ranks[:ways] * comb(n, half) + ranks[::-1][:ways]


def _signed_edges(tensor: CentredTensor, samples_per_edge: int) -> tuple[np.ndarray, np.ndarray]:
    """The table, less sets drawn by their weights and valued so that their mean is the background."""
    if tensor.weights is None:
        return tensor.edges, tensor.values
    total = elementary_symmetric(tensor.weights, tensor.order)
    shape = samples_per_edge * max(round(total), 1), tensor.order
    chances = tensor.weights / tensor.weights.sum()
    drawn = _without_repeats(np.random.default_rng(0).choice(tensor.vertices, shape, p=chances))[0]
    values = np.full(len(drawn), -total / max(len(drawn), 1))
    return np.concatenate([tensor.edges, drawn]), np.concatenate([tensor.values, values])


def _contract_sparse(edges: np.ndarray, values: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    halves, links = _links(edges, values, n)
    joined = triu(links @ links.T, 1)
    sets, disjoint = _without_repeats(np.hstack([halves[joined.row], halves[joined.col]]))
    _, first, position = np.unique(rank(sets, n), return_index=True, return_inverse=True)
    return sets[first], np.bincount(position, joined.data[disjoint], len(first))


def _links(edges: np.ndarray, values: np.ndarray, n: int) -> tuple[np.ndarray, csr_array]:
    """The sets P that are an edge less a vertex, in colex order, and the matrix [P, v] of values at P + v."""
    order = edges.shape[1]
    ranks = np.concatenate([rank(np.delete(edges, i, axis=1), n) for i in range(order)])
    distinct, rows = np.unique(ranks, return_inverse=True)
    links = csr_array((np.tile(values, order), (rows, edges.T.ravel())), (len(distinct), n))
    return unrank(distinct, n, order - 1), links


def _without_repeats(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that repeat no vertex, sorted, and a mask of them."""
    rows = np.sort(rows)
    kept = np.diff(rows).min(axis=1) > 0
    return rows[kept], kept
