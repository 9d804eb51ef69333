"""Blocks as Cirq circuits: unitary, with the exact global phase, and with qubit i as LineQubit(i)."""

from cmath import exp
from functools import cache
from math import pi

import cirq

from qkikuchi.execution.capacity import require_listable
from qkikuchi.execution.hierarchy import MOST_OPERANDS, Definition, definitions
from qkikuchi.ir.block import Block, Wires
from qkikuchi.ir.cost import cost
from qkikuchi.ir.flatten import flatten
from qkikuchi.ir.gates import Gate, Kind

_FIXED: dict[Kind, cirq.Gate] = {
    Kind.X: cirq.X,
    Kind.Z: cirq.Z,
    Kind.H: cirq.H,
    Kind.CX: cirq.CX,
    Kind.CZ: cirq.CZ,
    Kind.SWAP: cirq.SWAP,
    Kind.CSWAP: cirq.CSWAP,
    # Neither qsim nor Google's processors take classical control, so UNAND is a Toffoli too.
    **dict.fromkeys([Kind.CCX, Kind.AND, Kind.UNAND], cirq.CCX),
}
_MOST_JSON_OPERANDS = 3_000_000  # each takes about 130 bytes


def lower(block: Block) -> cirq.Circuit:
    """Each distinct sub-block is one FrozenCircuit, tagged with its name and placed by CircuitOperations."""
    return _nested(block, "a Cirq circuit", MOST_OPERANDS)


def lower_flat(block: Block) -> cirq.Circuit:
    """Every gate in turn, as a compiler or a router needs them."""
    counts = cost(block)
    require_listable(counts, "a flat Cirq circuit")
    qubits = cirq.LineQubit.range(counts.qubits)
    place = cache(lambda gate, wires: _operation(gate, wires, qubits))
    return _on_all(qubits, cirq.Circuit([place(gate, wires) for gate, wires in flatten(block)]))


def to_json(block: Block) -> str:
    """What `cirq.read_json` turns into `lower(block)`."""
    circuit = _nested(block, "Cirq JSON", _MOST_JSON_OPERANDS)
    return f"{cirq.to_json(circuit, indent=None, separators=(',', ':'))}\n"


def _nested(block: Block, purpose: str, most: int) -> cirq.Circuit:
    *called, main = definitions(block, purpose, most)
    qubits = cirq.LineQubit.range(main.qubits)
    circuits: dict[Definition, cirq.FrozenCircuit] = {}

    @cache
    def place(step: Gate | Definition, wires: Wires) -> cirq.Operation:
        if isinstance(step, Gate):
            return _operation(step, wires, qubits)
        moved: dict[cirq.Qid, cirq.Qid] = {
            qubits[i]: qubits[wire] for i, wire in enumerate(wires) if i != wire
        }
        return cirq.CircuitOperation(circuits[step], step.times, moved)

    def define(definition: Definition) -> None:
        steps = [place(*step) for step in definition.steps]
        circuits[definition] = cirq.FrozenCircuit(steps, tags=[definition.name])

    for definition in called:
        define(definition)
    if main.times == 1:
        return _on_all(qubits, cirq.Circuit([place(*step) for step in main.steps]))
    define(main)
    return _on_all(qubits, cirq.Circuit(place(main, tuple(range(main.qubits)))))


def _on_all(qubits: list[cirq.LineQubit], circuit: cirq.Circuit) -> cirq.Circuit:
    """Cirq forgets a qubit that no gate touches, which would shift every index in a state vector."""
    if idle := set(qubits) - circuit.all_qubits():
        circuit.insert(0, cirq.Moment(cirq.I.on_each(sorted(idle))))
    return circuit


def _operation(gate: Gate, wires: Wires, qubits: list[cirq.LineQubit]) -> cirq.Operation:
    return _cirq_gate(gate).on(*(qubits[wire] for wire in wires))


def _cirq_gate(gate: Gate) -> cirq.Gate:
    match gate.kind:
        case Kind.RY:
            return cirq.ry(gate.angle)
        case Kind.PHASE:
            return cirq.ZPowGate(exponent=gate.angle / pi)
        case Kind.GLOBAL_PHASE:
            return cirq.GlobalPhaseGate(exp(1j * gate.angle))
    return _FIXED[gate.kind]
