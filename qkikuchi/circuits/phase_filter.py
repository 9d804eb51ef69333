"""The paper's eigenvalue test: estimate the phase, and accept it if it is near zero."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import pi

import numpy as np

from qkikuchi.circuits.chebyshev import moments, series, walk_phase
from qkikuchi.circuits.kaiser import SHAPES, kaiser, probability_tails
from qkikuchi.circuits.phase_estimation import FlipIfNearZero, PhaseEstimation
from qkikuchi.circuits.tuning import Tuning
from qkikuchi.circuits.walk import Walk
from qkikuchi.errors import TooLarge
from qkikuchi.ir.block import Block
from qkikuchi.ir.table import Table

_MOST_LUCKY_BITS = 8
_MOST_LISTED_BITS = 22
_MOST_BITS = 52  # past this a float cannot tell neighbouring bins apart


@dataclass(frozen=True)
class PhaseFilter:
    """Kaiser-windowed phase estimation. Without the window, too much of a null state leaks past the cut."""

    bits: int
    shape: float  # the Kaiser parameter; 0 is textbook phase estimation
    reach: int  # outcomes less than this far from zero are accepted, on either side
    leak: float
    acceptance: float

    @classmethod
    def design(
        cls, low: float, high: float, leak: float, acceptance: float, size: int | None = None
    ) -> "PhaseFilter":
        """The fewest bits that tell eigenvalues up to `low` from those above `high`.

        Given `size` bits that are too few, cut midway: the result's own bounds say what it achieves.
        """
        for bits in count(size or 1):
            tails = probability_tails(2**bits)
            null, signal = walk_phase(np.array([low, high])) * 2**bits / (2 * pi)
            cut = np.maximum(null - tails.distance_for(leak / 2), -1)
            reach = np.floor(cut) + 1
            # A long register counts on no luck in where its bins fall, so that costs vary smoothly.
            luck = reach - cut if bits > _MOST_LUCKY_BITS else 0
            best = cls._best(bits, null, signal + luck, reach, lambda f: f.acceptance)
            if best.acceptance >= (min(acceptance, 0.25) if size else acceptance):
                return best
            if size:
                reach = np.full(len(SHAPES), min(np.floor((null + signal) / 2) + 1, 2 ** (bits - 1)))
                return cls._best(bits, null, signal, reach, lambda f: f.acceptance - f.leak)
            if bits == _MOST_BITS:
                break
        raise TooLarge("No phase register can resolve this gap with this error. Try a larger gap or delta.")

    @classmethod
    def _best(
        cls,
        bits: int,
        null: float,
        signal: np.ndarray | float,
        reach: np.ndarray,
        merit: Callable[["PhaseFilter"], float],
    ) -> "PhaseFilter":
        tails = probability_tails(2**bits)
        leaks = np.minimum(2 * tails.beyond(null - reach + 1), 1)
        acceptances = np.maximum(1 - tails.beyond(reach - signal) - tails.beyond(reach), 0)
        rows = zip(SHAPES.tolist(), reach.tolist(), leaks.tolist(), acceptances.tolist(), strict=True)
        return max((cls(bits, shape, int(cut), *bounds) for shape, cut, *bounds in rows), key=merit)

    @property
    def steps(self) -> int:
        return 2 ** (self.bits - 1)

    @property
    def accepted(self) -> np.ndarray:
        outcomes = np.arange(2**self.bits)
        return np.minimum(outcomes, 2**self.bits - outcomes) < self.reach

    def measure(self, walk: Walk, tuning: Tuning) -> Block:
        listed = 2**self.bits <= min(tuning.most_rows, 2**_MOST_LISTED_BITS)
        window = Table.of(self.bits, self._window) if listed else Table(self.bits, 2**self.bits)
        return PhaseEstimation(walk, window, tuning)

    def accept(self) -> Block:
        return FlipIfNearZero(self.bits, self.reach)

    def outcomes(self, eigenvalues: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.fft.fft(self._lags * moments(eigenvalues, weights, 2**self.bits)).real / 2**self.bits

    def response(self, eigenvalues: np.ndarray) -> np.ndarray:
        return series(self._response_series, eigenvalues)

    @cached_property
    def _response_series(self) -> np.ndarray:
        return self._lags * np.fft.ifft(self.accepted).real

    @cached_property
    def _window(self) -> np.ndarray:
        if self.bits > _MOST_LISTED_BITS:
            raise TooLarge(f"A phase register of {self.bits} bits can only be counted. Try a larger gap.")
        window = kaiser(2**self.bits, self.shape)
        return window / np.linalg.norm(window)

    @cached_property
    def _lags(self) -> np.ndarray:
        """The window's autocorrelation, with lags k and -k added together."""
        power = np.abs(np.fft.rfft(self._window, 2 * len(self._window))) ** 2
        lags = np.fft.irfft(power)[: len(self._window)]
        lags[1:] *= 2
        return lags
