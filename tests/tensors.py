"""Small tensors for the tests of the quantum side."""

from itertools import combinations

import numpy as np

from qkikuchi.classical.tensor import CentredTensor


def random_tensor(n, order, seed, density=0.5, signs=False):
    """Edges less an uneven background or, with `signs`, a table of signs alone."""
    rng = np.random.default_rng(seed)
    subsets = np.array(list(combinations(range(n), order)))
    edges = subsets[np.sort(rng.choice(len(subsets), max(round(density * len(subsets)), 1), replace=False))]
    if signs:
        return CentredTensor(n, edges, rng.choice([-1.0, 1.0], len(edges)))
    weights = density ** (1 / order) * rng.uniform(0.8, 1.2, n)
    return CentredTensor(n, edges, np.ones(len(edges)), weights, (density * (1 - density)) ** -0.5)


def parity_tensor(n, order=4):
    """The noise-free instance: an edge wherever an even number of its vertices is in community 1."""
    subsets = np.array(list(combinations(range(n), order)))
    edges = subsets[(subsets % 2).sum(axis=1) % 2 == 0]
    return CentredTensor(n, edges, np.ones(len(edges)), np.full(n, 0.5 ** (1 / order)), 2.0)
