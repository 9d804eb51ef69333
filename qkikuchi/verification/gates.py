"""Checks that run gates on a backend, and compare what comes out with linear algebra."""

from math import comb, sqrt

import numpy as np

from qkikuchi.algorithm.emulator import Repetition
from qkikuchi.algorithm.program import Program
from qkikuchi.circuits.arithmetic import write_constant
from qkikuchi.classical.operator import KikuchiOperator
from qkikuchi.execution.protocols import Simulator
from qkikuchi.hypergraph.subsets import rank
from qkikuchi.ir.block import Block, Circuit, Op
from qkikuchi.ir.state import State

_COLUMNS = 3


def guide_error(program: Program, backend: Simulator) -> float:
    """The distance, in norm and with its phase, of the successful part of the guide from Def. 49."""
    circuit, encoding = program.trials[0].guide, program.encoding
    vector, gain = program.guides[0].amplified(program.plan.projection)
    wanted = vector * gain / sqrt(encoding.spellings)
    state = backend.simulate(circuit)
    state = state[state.holds(circuit.layout["failed"])]
    subsets = encoding.subsets(state, circuit.layout["system"])
    wrong = state.amplitudes - np.where(subsets >= 0, wanted[subsets], 0)
    absent = encoding.spellings - np.bincount(subsets[subsets >= 0], minlength=len(wanted))
    return sqrt(np.linalg.norm(wrong) ** 2 + np.abs(absent) @ np.abs(wanted) ** 2)


def block_error(program: Program, backend: Simulator, rng: np.random.Generator, device: str) -> float:
    """The largest distance of a column of the encoded block from that of K / alpha, over a few columns."""
    encoding, tensor, level = program.encoding, program.tensor, program.level
    select, n = encoding.walk.select, tensor.vertices
    system = select.layout["system"]
    prepare = encoding.prepare.on(select.layout)
    prepared = backend.simulate(encoding.prepare)
    operator = KikuchiOperator(tensor, level, np.float64, device)
    errors = []
    for _ in range(_COLUMNS):
        vertices = _subset_meeting_an_edge(program, rng)
        steps = [*write_constant(encoding.spell(vertices), system), prepare, select.on(select.layout)]
        state = backend.simulate(Circuit("Column", select.registers, steps))
        # Contracting with the prepared state spares the simulator the spread that unpreparing causes.
        branches, subsets = state.locate(prepare.wires, prepared), encoding.subsets(state, system)
        kept = (branches >= 0) & (subsets >= 0)
        column = np.zeros(comb(n, level), complex)
        np.add.at(column, subsets[kept], (state.amplitudes * prepared.amplitudes[branches].conj())[kept])
        unit = np.zeros(len(column))
        unit[rank(np.sort(vertices), n)] = 1
        errors.append(np.linalg.norm(column - operator @ unit / encoding.alpha))
    return float(np.max(errors))


def reflection_error(program: Program, backend: Simulator) -> float:
    """The walk's reflection must keep the prepared state of an encoded subset, and negate all else."""
    encoding, level = program.encoding, program.level
    layout, reflection = encoding.walk.layout, encoding.walk.reflection
    prepare = encoding.prepare.on(layout)

    def run(vertices: int, *steps: Op) -> State:
        spelt = write_constant(encoding.spell(list(range(vertices))), layout["system"])
        return backend.simulate(Circuit("Reflected", encoding.walk.registers, [*spelt, *steps]))

    def scaled(state: State, factor: complex) -> State:
        return State(state.words, factor * state.amplitudes)

    prepared, at_zero = run(level, prepare), run(level)
    overlap = prepared[prepared.holds(prepare.wires)].amplitudes.sum().conjugate()
    mirrored = State.join(scaled(prepared, 2 * overlap), scaled(at_zero, -1)).summed()
    errors = [
        run(level, prepare, reflection.on(layout)).distance(prepared),
        run(level, reflection.on(layout)).distance(mirrored),
    ]
    if "system" in reflection.registers:  # then it must tell a set of the wrong size
        wrong = level - 2 if level > 1 else level + 2
        errors.append(run(wrong, prepare, reflection.on(layout)).distance(scaled(run(wrong, prepare), -1)))
    return max(errors)


def run_whole(circuit: Block, expected: Repetition, backend: Simulator) -> tuple[float, float]:
    """P(planted), and the summed difference between the distribution of `phase` and the emulator's."""
    state, layout = backend.simulate(circuit), circuit.layout
    outcomes = state[state.holds(layout["failed"])].probabilities(layout["phase"])
    p_planted = min(float(state.probabilities(layout["verdict"])[1]), 1.0)
    return p_planted, float(np.abs(outcomes - expected.outcomes()).sum())


def _subset_meeting_an_edge(program: Program, rng: np.random.Generator) -> list[int]:
    """Half an edge and other vertices outside it, in random order: a column in which the table shows."""
    tensor, half = program.tensor, program.tensor.order // 2
    edge = rng.permutation(rng.choice(tensor.edges))
    others = rng.choice(np.setdiff1d(np.arange(tensor.vertices), edge), program.level - half, replace=False)
    return rng.permutation(np.concatenate([edge[:half], others])).tolist()
