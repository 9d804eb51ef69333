"""Subsets of range(n) in colex order, where {s_1 < ... < s_k} has rank sum_i C(s_i, i)."""

from functools import lru_cache
from math import comb

import numpy as np

_INT64_MAX = 2**63 - 1


@lru_cache(maxsize=32)
def binomials(n: int, size: int) -> np.ndarray:
    """The read-only table [k, v] = C(v, k) for k <= size and v <= n, saturating at the int64 limit."""
    table = np.array([[min(comb(v, k), _INT64_MAX) for v in range(n + 1)] for k in range(size + 1)], np.int64)
    table.flags.writeable = False
    return table


def rank(subsets: np.ndarray, n: int) -> np.ndarray:
    """The ranks of sorted subsets, which lie along the last axis."""
    table = binomials(n, subsets.shape[-1])
    ranks = np.zeros(subsets.shape[:-1], np.int64)
    for i in range(subsets.shape[-1]):
        ranks += table[i + 1][subsets[..., i]]
    return ranks


def unrank(ranks: np.ndarray, n: int, size: int) -> np.ndarray:
    """The sorted subsets with these ranks, along a new last axis."""
    table = binomials(n, size)
    rest = np.array(ranks, np.int64)
    subsets = np.empty((*rest.shape, size), np.int32)
    for k in range(size, 0, -1):
        subsets[..., k - 1] = np.searchsorted(table[k], rest, side="right") - 1
        rest -= table[k][subsets[..., k - 1]]
    return subsets


def all_subsets(n: int, size: int) -> np.ndarray:
    """Every subset of this size, one sorted row each."""
    subsets = np.empty((int(size <= n), size), np.int32)
    for k in range(size if size <= n else 0):
        # Below each top vertex come the first so many subsets of one size less.
        tops = np.arange(k, n - size + k + 1, dtype=np.int32)
        counts = binomials(n, k)[k, tops] if k else np.ones(len(tops), np.int64)
        subsets = subsets[np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)]
        subsets[:, k] = np.repeat(tops, counts)
    return subsets


def subset_products(weights: np.ndarray, size: int) -> np.ndarray:
    """The product of the weights over every subset of this size, from 1 to len(weights)."""
    spare = len(weights) - size
    products = weights[: spare + 1].copy()
    for k in range(1, size):
        products = np.concatenate(
            [weights[top] * products[: comb(top, k)] for top in range(k, spare + k + 1)]
        )
    return products
