"""Run PennyLane's gates on lightning.qubit, folded onto fewer qubits."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pennylane as qml
from pennylane.operation import Operator

from qkikuchi.execution.folding import Step, run_folded
from qkikuchi.ir.block import Wires
from qkikuchi.ir.gates import Gate, Kind
from qkikuchi.ir.state import State

DEVICE = "lightning.qubit"

# Read both ways, and kept apart from the lowering's table, so that a wrong lowering gives a wrong state.
_OPERATORS = {
    Kind.X: qml.PauliX,
    Kind.Z: qml.PauliZ,
    Kind.H: qml.Hadamard,
    Kind.CX: qml.CNOT,
    Kind.CZ: qml.CZ,
    Kind.SWAP: qml.SWAP,
    Kind.CCX: qml.Toffoli,
    Kind.CSWAP: qml.CSWAP,
    Kind.RY: qml.RY,
    Kind.PHASE: qml.PhaseShift,
    Kind.GLOBAL_PHASE: qml.GlobalPhase,
}
_KINDS = {operator: kind for kind, operator in _OPERATORS.items()}
_SIGNS = {Kind.RY: 1, Kind.PHASE: 1, Kind.GLOBAL_PHASE: -1}  # of PennyLane's angle, where there is one


@qml.QueuingManager.stop_recording()
def run(gates: Iterable[Operator]) -> State:
    """The state that gates on wires 0, 1, 2 and so on make of zero."""
    return run_folded(map(_read, gates), _advance)


def _read(operator: Operator) -> tuple[Gate, Wires]:
    kind = _KINDS[type(operator)]
    return Gate(kind, *(_SIGNS[kind] * angle for angle in operator.data)), operator.wires.labels


def _advance(start: np.ndarray, width: int, steps: Iterable[Step]) -> np.ndarray:
    operation = cache(_operation)  # most steps recur, once for each use of the walk
    gates = [operation(width, step) for step in steps]
    tape = qml.tape.QuantumScript([qml.StatePrep(start, range(width)), *gates], [qml.state()])
    return qml.device(DEVICE, wires=width).execute(tape)


def _operation(width: int, step: Step) -> Operator:
    kind, top = step.gate.kind, width - 1  # PennyLane's first wire is the most significant
    angles = [_SIGNS[kind] * step.gate.angle] if kind in _SIGNS else []
    gate = _OPERATORS[kind](*angles, wires=[top - slot for slot in step.targets])
    if not step.condition:
        return gate
    return qml.ctrl(gate, [top - slot for slot, _ in step.condition], [value for _, value in step.condition])
