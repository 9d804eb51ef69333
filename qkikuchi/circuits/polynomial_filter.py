"""An eigenvalue test on one qubit: a polynomial of the walk that is near 1 above a cut and near 0 below."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, pi, sqrt

import numpy as np

from qkikuchi.circuits.chebyshev import series, walk_phase
from qkikuchi.circuits.kaiser import SHAPES, amplitude_tails, kaiser
from qkikuchi.circuits.signal_processing import WalkPolynomial
from qkikuchi.circuits.tuning import Tuning
from qkikuchi.circuits.walk import Walk
from qkikuchi.errors import TooLarge
from qkikuchi.ir.block import Block, bits_for
from qkikuchi.ir.gates import CX
from qkikuchi.ir.table import Table

_PEAK = 0.999  # short of 1, so that the complementary polynomial is well conditioned
_MOST_LISTED_DEGREE = 2**17
_MOST_MEASURED_DEGREE = 2**11  # a longer filter is near enough the continuum for its design to hold
_SAMPLES_PER_LOBE = 32


@dataclass(frozen=True)
class PolynomialFilter:
    """A step in the walk's phase, smoothed by a Kaiser window. It takes 2 * degree controlled steps."""

    degree: int
    shape: float
    cut: float  # the phase at which the amplitude is one half
    leak: float
    acceptance: float

    bits = 1

    @classmethod
    def design(
        cls, low: float, high: float, leak: float, acceptance: float, size: int | None = None
    ) -> "PolynomialFilter":
        """The least degree that tells eigenvalues up to `low` from those above `high`.

        Given a degree `size` that is too small, cut midway: the result's own bounds say what it achieves.
        """
        null, signal = walk_phase(np.array([low, high])).tolist()
        tails = amplitude_tails()
        below = tails.distance_for(sqrt(leak) / 1.5)  # room for the ripple of the step's other edge
        above = tails.distance_for((1 - sqrt(acceptance) / _PEAK) / 2)  # ripple upwards lowers the scale too
        best = int(np.argmin(below + above))
        bins = below[best] + above[best]
        if not (np.isfinite(bins) and null > signal):
            raise TooLarge("No polynomial can resolve this gap with this error. Try a larger gap or delta.")
        degree = size or max(ceil(pi * bins / (null - signal) - 0.5), 1)
        while True:
            cut = null - 2 * pi * below[best] / (2 * degree + 1)
            if size and cut < signal:
                return cls(size, 0.0, (null + signal) / 2, 1.0, 0.0)._measured(null, signal)
            candidate = cls(degree, float(SHAPES[best]), float(cut), leak, acceptance)
            if degree > _MOST_MEASURED_DEGREE and not size:
                return candidate
            candidate = candidate._measured(null, signal)
            if size or (candidate.leak <= leak and candidate.acceptance >= acceptance):
                return candidate
            degree, below = ceil(1.03 * degree), below * (1.03 if candidate.leak > leak else 1)

    @property
    def steps(self) -> int:
        return 2 * self.degree

    @property
    def accepted(self) -> np.ndarray:
        return np.array([False, True])

    def measure(self, walk: Walk, tuning: Tuning) -> Block:
        bits, listed = bits_for(self.steps + 1), self.degree <= min(tuning.most_rows, _MOST_LISTED_DEGREE)
        return WalkPolynomial(
            walk, Table.of(bits, self._taps) if listed else Table(bits, self.steps + 1), self.steps
        )

    def accept(self) -> Block:
        return CX

    def outcomes(self, eigenvalues: np.ndarray, weights: np.ndarray) -> np.ndarray:
        accepted = weights @ self.response(eigenvalues)
        return np.array([weights.sum() - accepted, accepted])

    def response(self, eigenvalues: np.ndarray) -> np.ndarray:
        one_side = self._taps[self.degree :]
        return (2 * series(one_side, eigenvalues) - one_side[0]) ** 2

    @cached_property
    def _taps(self) -> np.ndarray:
        """The coefficients of the walk's powers, from -degree to degree."""
        if self.degree > _MOST_LISTED_DEGREE:
            raise TooLarge(f"A filter of degree {self.degree:,} can only be counted. Try a larger gap.")
        powers = np.arange(-self.degree, self.degree + 1)
        taps = np.sinc(self.cut * powers / pi) * kaiser(len(powers), self.shape)
        return taps * _PEAK / _sampled(taps).max()

    def _measured(self, null: float, signal: float) -> "PolynomialFilter":
        """The same filter, with the bounds that it really has."""
        accepted = _sampled(self._taps) ** 2
        phases = np.linspace(0, pi, len(accepted))
        at_null, at_signal = self.response(np.cos([null, signal]))
        leak = 1.1 * accepted[phases >= null].max(initial=at_null)  # a peak may fall between samples
        least = accepted[phases <= signal].min(initial=at_signal)
        return replace(self, leak=min(float(leak), 1.0), acceptance=float(max(least - 0.01 * (1 - least), 0)))


def _sampled(taps: np.ndarray) -> np.ndarray:
    """The polynomial's magnitude at evenly spaced phases from 0 to pi."""
    return np.abs(np.fft.rfft(taps, 2 ** (_SAMPLES_PER_LOBE * len(taps)).bit_length()))
