"""The noise-free tensor, for the tests of the quantum side."""

from itertools import combinations

import numpy as np

from qkikuchi.classical.tensor import CentredTensor


def parity_tensor(n, order=4):
    """The noise-free instance: an edge wherever an even number of its vertices is in community 1."""
    subsets = np.array(list(combinations(range(n), order)))
    edges = subsets[(subsets % 2).sum(axis=1) % 2 == 0]
    return CentredTensor(n, edges, np.ones(len(edges)), np.full(n, 0.5 ** (1 / order)), 2.0)
