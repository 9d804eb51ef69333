"""The quantum run against the classical method's best level, on a stated supercomputer."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from math import ceil, sqrt

from qkikuchi.execution.physical import PhysicalEstimate, logical_steps
from qkikuchi.resources.classical_cost import ClassicalCost
from qkikuchi.resources.logical import LogicalEstimate
from qkikuchi.resources.units import YEAR, Amount, duration, memory, number

_CODE_CYCLE = Fraction(350, 10**9)  # seconds, on the estimator's superconducting qubits
_LAPTOP_FLOPS, _LAPTOP_BYTES = 10**14, 16 * 10**9


@dataclass(frozen=True)
class Supercomputer:
    name: str
    flops_per_second: int
    bytes: int
    source: str

    def seconds(self, flops: int) -> Fraction:
        return Fraction(flops, self.flops_per_second)


EL_CAPITAN = Supercomputer(
    "El Capitan",
    2 * 2746 * 10**15,
    54_375 * 10**11,
    "twice its float64 peak of 2.746 exaFLOPS in the TOP500 list of November 2024, as we work in float32",
)


@dataclass(frozen=True)
class Comparison:
    """The quantum time is that of superconducting qubits, the fastest of the three kinds."""

    classical: ClassicalCost
    quantum_seconds: Amount
    extrapolated: bool  # the quantum time is `surface_code_seconds`, and not the estimator's
    machine: Supercomputer = EL_CAPITAN

    @classmethod
    def of(
        cls, program: LogicalEstimate, classical: ClassicalCost, physical: tuple[PhysicalEstimate, ...] = ()
    ) -> "Comparison":
        seconds = next((each.seconds for each in physical if each.model == "superconducting"), None)
        return cls(classical, seconds or surface_code_seconds(program), seconds is None)

    @property
    def classical_seconds(self) -> Fraction:
        return self.machine.seconds(self.classical.best_level_flops)

    @property
    def fits_in_memory(self) -> bool:
        return self.classical.best_level_bytes <= self.machine.bytes

    @property
    def advantage(self) -> str:
        """ "time", "memory" (alone) or "none"."""
        if self.quantum_seconds < self.classical_seconds:
            return "time"
        return "none" if self.fits_in_memory else "memory"

    @property
    def summary(self) -> str:
        best, machine = self.classical, self.machine
        quantum = f"{'about ' * self.extrapolated}{duration(self.quantum_seconds)} on superconducting qubits"
        classical = f"{duration(self.classical_seconds)} on {machine.name}"
        needs = f"needs {memory(best.best_level_bytes)}, and {machine.name} has {memory(machine.bytes)}"
        if self.advantage == "none":
            small = best.best_level_flops <= _LAPTOP_FLOPS and best.best_level_bytes <= _LAPTOP_BYTES
            return (
                f"There is no quantum advantage. Classical level {best.best_level} solves this instance in "
                f"{number(best.best_level_flops)} FLOPs and {memory(best.best_level_bytes)}, which takes "
                f"{classical}{' and is within reach of a laptop' * small}. The quantum run takes {quantum}."
            )
        if self.advantage == "memory":
            verdict = (
                f"There is no quantum advantage in time, only in memory. Classical level {best.best_level} "
                f"{needs}. Given the memory, it would take {classical}, against {quantum}."
            )
        else:
            verdict = (
                f"The quantum run is faster than our classical method: {quantum}, against {classical} at "
                f"level {best.best_level}.{f' That level also {needs}.' * (not self.fits_in_memory)}"
            )
        return verdict + " Neither is practical." * (self.quantum_seconds > 10 * YEAR)


def surface_code_seconds(program: LogicalEstimate) -> Fraction:
    """The estimator's fastest superconducting layout, by its own formulas but with no limit on the time."""
    cost, budget = program.cost, program.budget
    steps = logical_steps(cost, budget.rotation_synthesis)
    tiles = 2 * cost.qubits + ceil(sqrt(8 * cost.qubits)) + 1
    allowed = Fraction(budget.error_correction) / 2 / (steps * tiles)  # the factories take the other half
    distance = next(d for d in count(3, 2) if Fraction(3, 100 * 10 ** ((d + 1) // 2)) <= allowed)
    return steps * distance * _CODE_CYCLE
