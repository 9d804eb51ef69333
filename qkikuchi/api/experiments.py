"""The two experiments that `run` can send."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from qkikuchi.algorithm.emulator import emulate
from qkikuchi.algorithm.options import QuantumOptions
from qkikuchi.algorithm.witness import Witness, null_energies
from qkikuchi.api.program import quantum_sizes, requested_program
from qkikuchi.api.request import Request
from qkikuchi.classical.calibration import null_model
from qkikuchi.classical.draws import draws_to_reach
from qkikuchi.errors import InputError
from qkikuchi.hypergraph.checks import require_whole_number
from qkikuchi.ir.block import Block, Wires
from qkikuchi.progress import Progress
from qkikuchi.verification.sampled import Expectation, ProgramExpectation, WitnessExpectation

_SIGNIFICANCE, _DRAWS = 0.01, 999


@dataclass(frozen=True)
class Experiment:
    circuits: Sequence[Block]
    measured: Wires
    expectation: Callable[[], Expectation]  # slow, so it waits until the target has accepted the circuits
    notes: tuple[str, ...]


def witness(request: Request, progress: Progress) -> Experiment:
    significance = request.test.get("significance", _SIGNIFICANCE)
    if not 1e-5 <= significance < 1:
        raise InputError(
            f"The witness takes a significance from 1e-5 to below 1, not {significance}. Try 0.01."
        )
    fewest = draws_to_reach(Fraction(str(significance))) - 1
    draws = request.test.get("draws", max(_DRAWS, fewest))
    require_whole_number(f"At significance {significance}, the number of draws", draws, fewest)
    sizes, rng = quantum_sizes(request), request.rng("witness")
    chosen = Witness.of(sizes.tensor, sizes.level, rng)

    def expectation() -> Expectation:
        null = null_model(sizes, request.matrix.get("theta"), request.seed)
        energies = null_energies(sizes.centred, sizes.level, null, draws, rng, progress)
        return WitnessExpectation.of(sizes.tensor, chosen.ideal_energy, energies, significance)

    notes = sizes.notes
    if replace(request.quantum, encoding="tuple") != QuantumOptions():
        notes += ("The witness has no filter and no plan, so their options were not used.",)
    return Experiment([chosen.circuit], chosen.circuit.layout["system"], expectation, notes)


def whole_program(request: Request, progress: Progress) -> Experiment:
    program = requested_program(request, progress)

    def expectation() -> Expectation:
        repetitions = emulate(program, device=request.device, progress=progress).repetitions
        return ProgramExpectation([float(each.p_planted) for each in repetitions], program.plan.delta)

    plan = program.plan
    note = (
        f"At level {program.level} and threshold {plan.threshold:.4g}, the plan bounds its false alarms by "
        f"{plan.false_alarm:.2g} and its misses by {plan.miss:.2g}, without noise."
    )
    return Experiment(program.circuits, program.circuits[0].layout["verdict"], expectation, (note,))


EXPERIMENTS = {"witness": witness, "detect": whole_program}
