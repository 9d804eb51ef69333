"""What a user may choose about the quantum program. The plan derives whatever is left open."""

from dataclasses import dataclass
from math import inf
from numbers import Integral

from qkikuchi.errors import InputError

ENCODINGS = ("tuple", "occupation")
FILTERS = ("phase", "polynomial")


@dataclass(frozen=True)
class QuantumOptions:
    encoding: str = "tuple"
    filter: str = "phase"
    delta: float = 0.01  # the most that either promise may fail
    threshold: float | None = None  # in the units of K; by default from null draws
    gap: float = 0.05  # as a fraction of the threshold
    min_overlap: float | None = None
    phase_bits: int | None = None
    degree: int | None = None  # of the polynomial filter
    rounds: int | None = None
    split: bool = False

    def __post_init__(self) -> None:
        for name, known in (("encoding", ENCODINGS), ("filter", FILTERS)):
            if getattr(self, name) not in known:
                raise InputError(f"There is no {name} {getattr(self, name)!r}. Try {' or '.join(known)}.")
        self._require("delta", 1e-9 <= self.delta < 0.5, "at least 1e-9 and below 0.5, such as 0.01")
        self._require("gap", 0 < self.gap < inf, "a positive fraction of the threshold, such as 0.05")
        if self.threshold is not None:
            self._require("threshold", 0 < self.threshold < inf, "a positive eigenvalue")
        if self.min_overlap is not None:
            self._require("min_overlap", 1e-200 <= self.min_overlap <= 1, "from 1e-200 to 1")
        self._require_count("phase_bits", 1, 52)
        self._require_count("degree", 1, 2**17)
        for name, owner in (("phase_bits", "phase"), ("degree", "polynomial")):
            self._require(
                name, getattr(self, name) is None or self.filter == owner, f"left to the {owner} filter"
            )
        self._require_count("rounds", 0, 10**15)

    def _require_count(self, name: str, least: int, most: int) -> None:
        if (value := getattr(self, name)) is not None:
            holds = isinstance(value, Integral) and least <= int(value) <= most
            self._require(name, holds, f"a whole number from {least} to {most:,}")

    def _require(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            raise InputError(f"{name} is {getattr(self, name)}, and must be {wanted}.")
