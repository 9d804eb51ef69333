"""Run gates on lightning.qubit, with a state vector that grows as qubits come into use."""

from collections.abc import Iterable
from functools import cache
from itertools import groupby

import numpy as np
import pennylane as qml
from pennylane.operation import Operator

from qkikuchi.ir.state import State
from qkikuchi_pennylane.folding import Condition, Folding, Step

DEVICE = "lightning.qubit"
_NARROWEST = 10  # qubits: a smaller vector saves less than starting another device costs


@qml.QueuingManager.stop_recording()
def run(gates: Iterable[Operator]) -> State:
    """The state that gates on wires 0, 1, 2 and so on make of zero."""
    folding, vector = Folding(gates), np.ones(1, complex)
    for width, steps in groupby(folding.steps, lambda step: max(step.stored, _NARROWEST)):
        vector = _advance(vector, width, steps)
    return _unfold(State.from_vector(vector), folding.readout)


def _advance(vector: np.ndarray, width: int, steps: Iterable[Step]) -> np.ndarray:
    start = np.zeros(2**width, complex)
    start[: len(vector)] = vector
    operation = cache(_operation)  # most steps recur, once for each use of the walk
    gates = [operation(width, step) for step in steps]
    tape = qml.tape.QuantumScript([qml.StatePrep(start, range(width)), *gates], [qml.state()])
    return qml.device(DEVICE, wires=width).execute(tape)


def _operation(width: int, step: Step) -> Operator:
    top = width - 1  # PennyLane's first wire is the most significant
    gate = step.gate(*step.angles, wires=[top - slot for slot in step.targets])
    if not step.condition:
        return gate
    return qml.ctrl(gate, [top - slot for slot, _ in step.condition], [value for _, value in step.condition])


def _unfold(stored: State, readout: dict[int, Condition]) -> State:
    state = State.of(np.zeros(len(stored), np.int64), stored.amplitudes)
    for wire, condition in readout.items():
        slots = tuple(slot for slot, _ in condition)
        value = sum(bit << i for i, (_, bit) in enumerate(condition))
        state.xor((wire,), stored.holds(slots, value).astype(np.int64))
    return state
