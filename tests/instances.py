"""Random hypergraphs for tests and benchmarks, drawn set by set and so only for small n."""

from itertools import combinations

import numpy as np

from qkikuchi.hypergraph.hypergraph import Hypergraph


def lognormal_null(n, order, density, sigma, rng):
    """No communities: a set's chance is the product of log-normal vertex weights, capped at one.

    `order` may be a tuple of sizes, which then share the weights and the expected number of edges.
    """
    sizes = np.atleast_1d(order)
    weights = rng.lognormal(sigma=sigma, size=n)
    layers = [np.array(list(combinations(range(n), size))) for size in sizes]
    expected = density * min(map(len, layers))
    edges = []
    for sets in layers:
        products = weights[sets].prod(axis=1)
        edges += sets[rng.random(len(sets)) < expected * products / products.sum()].tolist()
    return Hypergraph(edges, n)


def assortative(n, size, edges, inside, rng):
    """Two halves with a pairwise signal: this share of the edges lies inside one half."""
    pools = [np.arange(n // 2), np.arange(n // 2, n), np.arange(n)]
    chosen = rng.choice(3, edges, p=[inside / 2, inside / 2, 1 - inside])
    return Hypergraph([rng.choice(pools[pool], size, replace=False).tolist() for pool in chosen], n)


def parity_among_hubs(n, edges, bias, sigma, rng):
    """Two halves and log-normal weights. A 4-set's rate is 1 +- bias, by the parity of its labels."""
    labels, weights = rng.permutation(n) % 2, rng.lognormal(sigma=sigma, size=n)
    sets = np.array(list(combinations(range(n), 4)))
    rates = weights[sets].prod(axis=1) * (1 + bias * (-1.0) ** labels[sets].sum(axis=1))
    return Hypergraph(sets[rng.random(len(sets)) < edges * rates / rates.sum()], n), labels
