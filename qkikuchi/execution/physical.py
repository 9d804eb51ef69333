"""What a physical resource estimator provides, and the length of a program under lattice surgery."""

from dataclasses import dataclass
from math import ceil, log2
from typing import Protocol

from qkikuchi.execution.registry import load_plugin
from qkikuchi.ir.cost import Cost


@dataclass(frozen=True)
class Layout:
    """One way to run a program: more magic-state factories take more qubits and less time."""

    qubits: int
    seconds: float
    code_distance: int


@dataclass(frozen=True)
class PhysicalEstimate:
    """`qubits` and `seconds` are the fastest layout's. Where there is none they are None, with a `reason`."""

    model: str
    hardware: str
    frontier: tuple[Layout, ...]  # from the fewest qubits to the least time
    reason: str | None = None

    @property
    def qubits(self) -> int | None:
        return self.frontier[-1].qubits if self.frontier else None

    @property
    def seconds(self) -> float | None:
        return self.frontier[-1].seconds if self.frontier else None


class PhysicalEstimator(Protocol):
    def __call__(self, cost: Cost, synthesis_error: float, correction_error: float) -> list[PhysicalEstimate]:
        """An estimate for each kind of qubit, within these two probabilities of failure."""


def load_estimator(name: str = "qsharp") -> PhysicalEstimator:
    return load_plugin("estimators", name, "physical estimator")


def t_per_rotation(cost: Cost, synthesis_error: float) -> int:
    """The synthesis law of Azure Quantum's estimator, with the error shared evenly between rotations."""
    return ceil(0.53 * (log2(max(cost.rotations, 1)) - log2(synthesis_error)) + 4.86)


def logical_steps(cost: Cost, synthesis_error: float) -> int:
    """Rounds of lattice surgery, with every operation but the Cliffords done in turn."""
    rotations = cost.rotations * (t_per_rotation(cost, synthesis_error) + 1)
    return 3 * cost.toffoli + cost.t + rotations + cost.measurements
