"""The moments of f over uniform labels (Lemma 51)."""

from dataclasses import dataclass
from fractions import Fraction
from math import perm

import numpy as np

from qkikuchi.models.affinity import marginal


@dataclass(frozen=True)
class Moments:
    mu: float  # E f^2
    gamma: float  # E f^3
    alpha: float  # E f^4

    @classmethod
    def of(cls, f: np.ndarray) -> "Moments":
        return cls(*(float(np.mean(f**power)) for power in (2, 3, 4)))

    @classmethod
    def of_hsbm(cls, communities: int, order: int) -> "Moments":
        """Eqs. 145 to 147, with the signs that odd orders need and with gamma's prefactor corrected."""
        k = int(communities)

        def total(denominator: int, *terms: tuple[int, int]) -> float:
            """A term is one way for the factors' communities to coincide: how often, and the mean there."""
            return float(sum(ways * Fraction(mean, denominator) ** int(order) for ways, mean in terms))

        pairs, triples = perm(k, 2), perm(k, 3)
        return cls(
            mu=total(k**2, (k, k - 1), (pairs, -1)),
            gamma=total(k**3, (k, (k - 1) * (k - 2)), (3 * pairs, 2 - k), (triples, 2)),
            alpha=total(
                k**4,
                (k, (k - 1) * (k**2 - 3 * k + 3)),
                (4 * pairs, -(k**2 - 3 * k + 3)),
                (3 * pairs, 2 * k - 3),
                (6 * triples, k - 3),
                (perm(k, 4), -3),
            ),
        )


def joint_moment(f: np.ndarray, shared: int) -> float:
    """The lemma's beta_r: E f(x_S)^2 f(x_T)^2, for sets with `shared` vertices in common."""
    return float(np.mean(marginal(f**2, shared) ** 2))
