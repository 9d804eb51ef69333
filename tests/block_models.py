"""Functions f straight from the paper's formulas, which share no code with the package."""

from itertools import combinations, permutations, product
from math import prod

import numpy as np


def equation_1(labels, k):
    return sum(prod((label == i) - 1 / k for label in labels) for i in range(k))


def tabulated_equation_1(k, order):
    return np.reshape([equation_1(labels, k) for labels in product(range(k), repeat=order)], (k,) * order)


def random_symmetric(k, order, seed=0):
    f = np.random.default_rng(seed).standard_normal((k,) * order)
    return np.mean([f.transpose(axes) for axes in permutations(range(order))], axis=0)


def equation_109(f, order):
    axes, total = range(f.ndim), np.zeros(f.shape)
    for size in range(order, f.ndim + 1):
        for outer in combinations(axes, size):
            for inner in (part for r in range(size + 1) for part in combinations(outer, r)):
                averaged = tuple(set(axes) - set(inner))
                total += (-1) ** (size - len(inner)) * f.mean(axis=averaged, keepdims=True)
    return total
