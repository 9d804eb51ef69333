"""A statistic's values on null draws, and the p-value and threshold that they give."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil, floor
from typing import Protocol

import numpy as np

from qkikuchi.progress import Progress

SOLVER_TOLERANCE = 1e-3  # on the residual; the eigenvalue's own error is nearer its square
_NEAR_TIE = 1e-4


class NullTask(Protocol):
    """One null draw's statistic from one seed. Tasks are picklable, so any executor can map them."""

    def __call__(self, seed: np.random.SeedSequence) -> float: ...


@dataclass(frozen=True, eq=False)
class NullDraws:
    eigenvalues: np.ndarray = field(repr=False)

    def p_value(self, eigenvalue: float) -> Fraction:
        """The data counts as one of the draws, so this is never zero."""
        reached = int(np.count_nonzero(tie_limit(self.eigenvalues) >= eigenvalue))
        return Fraction(1 + reached, 1 + len(self.eigenvalues))

    def threshold(self, significance: Fraction) -> float:
        """The p-value is at most the significance for just the eigenvalues above this."""
        place = floor(significance * (1 + len(self.eigenvalues)))
        return float(np.sort(tie_limit(self.eigenvalues))[-place])


def tie_limit(eigenvalues: np.ndarray) -> np.ndarray:
    """The largest value that each eigenvalue is taken to reach."""
    return eigenvalues + _NEAR_TIE * np.maximum(np.abs(eigenvalues), 1)


def draws_to_reach(significance: Fraction) -> int:
    """Enough for the least p-value to lie just below the significance."""
    return ceil(1 / significance)


def child(seed: np.random.SeedSequence, index: int) -> np.random.SeedSequence:
    """What `seed.spawn` gives in this place, whichever children were asked for before."""
    return np.random.SeedSequence(seed.entropy, spawn_key=(*seed.spawn_key, index))


def run_draws(
    task: NullTask, seed: np.random.SeedSequence, draws: int, name: str, progress: Progress
) -> Iterator[float]:
    """Each draw's statistic in turn. A draw has its own seed, so it may be computed anywhere."""
    progress(name, 0, draws)
    for index in range(draws):
        value = task(child(seed, index))
        progress(name, index + 1, draws)
        yield value
