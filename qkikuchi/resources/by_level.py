"""Both sides' costs on one instance, level by level."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from qkikuchi.errors import InputError
from qkikuchi.resources.classical_cost import Solve, classical_solves
from qkikuchi.resources.comparison import surface_code_seconds
from qkikuchi.resources.levels import quantum_levels
from qkikuchi.resources.logical import LogicalEstimate, logical_estimate

_OTHER_LEVELS = 3  # on each side of the chosen one


@dataclass(frozen=True)
class LevelCost:
    classical: Solve
    toffoli: int | None  # None where the quantum program was not costed, misses the signal or does not fit
    quantum_seconds: Fraction | None


def costs_by_level(program: LogicalEstimate, max_qubits: int | None) -> tuple[LevelCost, ...]:
    """Quantum levels go in steps of the order. With no stated signal, lower ones miss the planned one."""
    instance, programs = program.spectrum.instance, {program.level: program}
    for step in range(-_OTHER_LEVELS if instance.signal else 1, _OTHER_LEVELS + 1):
        level = program.level + step * instance.order
        if step and level in quantum_levels(instance):
            with suppress(InputError):
                programs[level] = logical_estimate(instance, level, max_qubits, program.budget.total)
    return tuple(
        LevelCost(solve, found.cost.toffoli, surface_code_seconds(found))
        if (found := programs.get(solve.level))
        else LevelCost(solve, None, None)
        for solve in classical_solves(instance, program.level, max(programs))
    )
