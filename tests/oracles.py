"""Slow constructions straight from the paper, which share no code with the package."""

from itertools import combinations
from math import prod

import numpy as np


def colex_subsets(n, size):
    return sorted(combinations(range(n), size), key=lambda subset: subset[::-1])


def brute_force_kikuchi(tensor, level):
    """Eq. 12 as a dense matrix: K[S, V] = A_{S xor V} where S xor V has p elements, in colex order."""
    n, order = tensor.vertices, tensor.edges.shape[1]
    table = dict(zip(map(frozenset, tensor.edges.tolist()), tensor.values.tolist(), strict=True))
    weights = [0.0] * n if tensor.weights is None else tensor.weights.tolist()
    entry = {
        subset: tensor.scale * (table.get(subset, 0.0) - prod(weights[i] for i in subset))
        for subset in map(frozenset, combinations(range(n), order))
    }
    rows = [frozenset(subset) for subset in colex_subsets(n, level)]
    return np.array([[entry.get(row ^ column, 0.0) for column in rows] for row in rows])
