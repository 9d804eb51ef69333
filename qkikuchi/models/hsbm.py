"""The p-marginal hypergraph stochastic block model (Definition 2 of arXiv:2510.08494)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf, isfinite

import numpy as np

from qkikuchi.errors import InputError
from qkikuchi.hypergraph.capacity import require_capacity
from qkikuchi.hypergraph.checks import require_whole_number
from qkikuchi.models.sampling import PlantedHypergraph, sample_edges

MAX_ORDER = 32
_ROUNDING = 1e-12


@dataclass(frozen=True)
class HSBM:
    """Labels are uniform, and each `order`-set is an edge with probability theta + epsilon * f."""

    n: int
    order: int
    communities: int
    theta: float
    epsilon: float

    def __post_init__(self) -> None:
        require_whole_number("order", self.order, 2, MAX_ORDER)
        require_whole_number("n", self.n, self.order)
        require_whole_number("communities", self.communities, 2)
        if not 0 <= self.theta <= 1:
            raise InputError(f"theta is a probability, so it cannot be {self.theta}. Try 0.1.")
        low, high = self.epsilon_range
        if not (isfinite(self.epsilon) and low * (1 + _ROUNDING) <= self.epsilon <= high * (1 + _ROUNDING)):
            raise InputError(
                f"epsilon={self.epsilon} puts an edge probability outside [0, 1]. With order {self.order}, "
                f"{self.communities} communities and theta={self.theta}, "
                f"try epsilon from {low + 0:.13g} to {high + 0:.13g}."
            )

    @cached_property
    def epsilon_range(self) -> tuple[float, float]:
        """The least and greatest epsilon that keep every edge probability in [0, 1]."""
        shapes = _partitions(self.order, self.communities, self.order)
        values = [float(self.f(np.array(shape))) for shape in shapes]
        limits = [sorted((-self.theta / f, (1 - self.theta) / f)) for f in values if f]
        return max((low for low, _ in limits), default=-inf), min((high for _, high in limits), default=inf)

    def f(self, counts: np.ndarray) -> np.ndarray:
        """Eq. 1, from each community's count of vertices along the last axis. Zero counts may be left off."""
        k, inside = self.communities, np.arange(self.order + 1)
        term = (1 - 1 / k) ** inside * (-1 / k) ** (self.order - inside)
        return term[counts].sum(axis=-1) + (k - counts.shape[-1]) * term[0]

    def probability(self, counts: np.ndarray) -> np.ndarray:
        """The chance that a set with these community counts is an edge."""
        return np.clip(self.theta + self.epsilon * self.f(counts), 0, 1)

    def sample(self, rng: np.random.Generator | int | None = None) -> PlantedHypergraph:
        """One hypergraph on the vertices 0..n-1. `rng` is a generator or a seed."""
        if not isinstance(rng, np.random.Generator | np.random.SeedSequence | None):
            require_whole_number("seed", rng, 0)
        require_capacity(vertices=self.n, advice="Try a smaller n.")
        rng = np.random.default_rng(rng)
        labels = rng.integers(self.communities, size=self.n)
        edges = sample_edges(labels, self.order, self.communities, self.probability, rng)
        notes = []
        if self.epsilon and self.epsilon_range[1] == inf:
            notes.append("With two communities and an odd order f is zero, so nothing is planted.")
        return PlantedHypergraph(edges, labels, notes)


def _partitions(total: int, parts: int, largest: int) -> Iterator[tuple[int, ...]]:
    """The ways to write `total` as at most `parts` descending positive terms, none above `largest`."""
    if total == 0:
        yield ()
    elif parts:
        for first in range(min(total, largest), 0, -1):
            yield from ((first, *rest) for rest in _partitions(total - first, parts - 1, first))
