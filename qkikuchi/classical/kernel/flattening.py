"""The tensor as the symmetric matrix M over its halves, stored dense or as sparse factors."""

from functools import lru_cache
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from qkikuchi.classical.tensor import CentredTensor
from qkikuchi.hypergraph.subsets import all_subsets, rank, subset_products


class SparseFlattening(NamedTuple):
    """M = table + diagonal + up @ down.

    The background is w_P w_Q where P and Q are disjoint. By inclusion and exclusion that is the sum, over
    the subsets J of both, of (-1)^|J| w_P w_Q. So `down` sums over the halves that contain each J, and `up`
    hands the sums back with their signs. The term J = P is the diagonal.
    """

    table: csr_array
    diagonal: np.ndarray
    up: csr_array
    down: csr_array


Flattening = np.ndarray | SparseFlattening


@lru_cache(maxsize=2)
def halves_of(vertices: int, half: int) -> np.ndarray:
    """The subsets that index M, one sorted row each."""
    return all_subsets(vertices, half)


def dense_flattening(tensor: CentredTensor, dtype: np.dtype) -> np.ndarray:
    halves = halves_of(tensor.vertices, tensor.order // 2)
    rows, columns, values = _table_entries(tensor)
    matrix = np.zeros((len(halves), len(halves)), dtype)
    if tensor.weights is not None:
        weights = subset_products(tensor.weights, tensor.order // 2)
        np.multiply.outer((-tensor.scale * weights).astype(dtype), weights.astype(dtype), out=matrix)
        for vertex in range(tensor.vertices):
            meeting = np.flatnonzero((halves == vertex).any(axis=1))
            matrix[meeting[:, None], meeting] = 0
    matrix[rows, columns] += values
    return matrix


def sparse_flattening(tensor: CentredTensor, dtype: np.dtype) -> SparseFlattening:
    half = tensor.order // 2
    size = comb(tensor.vertices, half)
    table = table_of(tensor, dtype).tocsr()
    if tensor.weights is None:
        up = csr_array((size, 0), dtype=dtype)
        return SparseFlattening(table, np.zeros(size, dtype), up, up.T.tocsr())
    weights = tuple(tensor.weights.tolist())
    return SparseFlattening(table, *_background(weights, half, float(tensor.scale), dtype))


def table_of(tensor: CentredTensor, dtype: np.dtype) -> coo_array:
    """M without its background."""
    size = comb(tensor.vertices, tensor.order // 2)
    rows, columns, values = _table_entries(tensor)
    return coo_array((values.astype(dtype), (rows, columns)), (size, size))


def _table_entries(tensor: CentredTensor) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, columns and scaled values of the table in M: one entry for each way to halve each edge."""
    half = tensor.order // 2
    splits = combinations(range(tensor.order), half)
    index_type = _index_type(comb(tensor.vertices, half))
    rows = np.array([rank(tensor.edges[:, split], tensor.vertices) for split in splits], index_type)
    columns = rows[::-1]  # complements come in the opposite order
    return rows.ravel(), columns.ravel(), np.tile(tensor.scale * tensor.values, len(rows))


@lru_cache(maxsize=1)  # null draws share their background
def _background(
    vertex_weights: tuple[float, ...], half: int, scale: float, dtype: np.dtype
) -> tuple[np.ndarray, csr_array, csr_array]:
    """The diagonal, `up` and `down` of SparseFlattening. The subsets J are numbered by size, then rank."""
    n = len(vertex_weights)
    halves = halves_of(n, half)
    weights = subset_products(np.array(vertex_weights, float), half)
    parts = [part for size in range(half) for part in combinations(range(half), size)]
    first_of_size = np.cumsum([0] + [comb(n, size) for size in range(half)])
    subsets = np.stack([first_of_size[len(part)] + rank(halves[:, part], n) for part in parts], axis=1)
    signs = np.array([(-1) ** len(part) for part in parts])
    diagonal = (-scale * (-1) ** half * weights**2).astype(dtype)
    up = _even_rows(np.outer(weights, -scale * signs), subsets, first_of_size[-1], dtype)
    down = _even_rows(np.outer(weights, abs(signs)), subsets, first_of_size[-1], dtype).T.tocsr()
    return diagonal, up, down


def _even_rows(values: np.ndarray, columns: np.ndarray, width: int, dtype: np.dtype) -> csr_array:
    """The matrix with values[i, k] at [i, columns[i, k]]."""
    index_type = _index_type(values.size)
    starts = np.arange(0, values.size + 1, values.shape[1], dtype=index_type)
    return csr_array(
        (values.astype(dtype).ravel(), columns.astype(index_type).ravel(), starts), (len(values), width)
    )


def _index_type(limit: int) -> np.dtype:
    return np.dtype(np.int32 if limit < 2**31 else np.int64)
