"""Fold qubits that only hold an AND of others into the controls of the gates that read them.

Lightning applies a gate with k controls to one amplitude in 2**k, and each qubit left out halves the
vector. The rewrite is exact for a circuit that starts at zero: it reads gates, and trusts no promise.
"""

from collections.abc import Callable, Iterable
from math import pi
from typing import NamedTuple

import pennylane as qml
from pennylane.operation import Operator

Condition = frozenset[tuple[int, bool]]
"""Stored qubits, by slot, and the value that each must have. The empty condition always holds."""

_MOVES = {  # the gate under the controls, and its number of targets
    **dict.fromkeys(["PauliX", "CNOT", "Toffoli"], (qml.PauliX, 1)),
    **dict.fromkeys(["SWAP", "CSWAP"], (qml.SWAP, 2)),
    "Hadamard": (qml.Hadamard, 1),
    "RY": (qml.RY, 1),
}


class Step(NamedTuple):
    gate: Callable[..., Operator]
    angles: tuple[float, ...]
    targets: tuple[int, ...]
    condition: Condition
    stored: int  # how many slots are in use by now


class Folding:
    """A circuit on stored qubits alone. A wire gets the next slot once no condition can stand for it."""

    def __init__(self, gates: Iterable[Operator]) -> None:
        self.steps: list[Step] = []
        self._slots: dict[int, int] = {}
        self._folded: dict[int, Condition] = {}  # a wire that is in neither holds zero
        self._inverted: set[int] = set()  # slots that hold the opposite of their wire, to spare X gates
        for gate in gates:
            self._apply(gate)

    @property
    def readout(self) -> dict[int, Condition]:
        """Where each wire is 1 after the last step. The wires left out are zero."""
        return self._folded | {wire: frozenset([self._literal(wire)]) for wire in self._slots}

    def _apply(self, gate: Operator) -> None:
        wires = gate.wires.tolist()
        match gate.name:
            case "PauliZ" | "CZ":
                self._shift_phase(pi, self._all_set(wires))
            case "PhaseShift":
                self._shift_phase(gate.data[0], self._all_set(wires))
            case "GlobalPhase":
                self._shift_phase(-gate.data[0], frozenset())
            case name:
                base, targets = _MOVES[name]
                self._move(base, gate.data, wires[:-targets], wires[-targets:])

    def _shift_phase(self, angle: float, condition: Condition | None) -> None:
        if condition is None:
            return
        if not condition:
            self._emit(qml.GlobalPhase, (-angle,), (), condition)
            return
        slot, value = max(condition, key=lambda literal: literal[::-1])  # one that must be 1, if any
        others = condition - {(slot, value)}
        self._emit(qml.PhaseShift, (angle if value else -angle,), (slot,), others)
        if not value:
            self._shift_phase(angle, others)

    def _move(
        self, gate: type[Operator], angles: tuple[float, ...], controls: list[int], targets: list[int]
    ) -> None:
        condition = self._all_set(controls)
        if condition is None or (gate is qml.PauliX and self._absorb_flip(targets[0], condition)):
            return
        slots = tuple(map(self._store, targets))
        for wire, held in list(self._folded.items()):
            if any(slot in slots for slot, _ in held):  # its inputs are about to change
                self._store(wire)
        for slot in self._inverted.intersection(slots):
            if gate is qml.RY:  # X RY(angle) X is RY(-angle)
                angles = (-angles[0],)
            elif gate is not qml.PauliX:
                self._emit(qml.PauliX, (), (slot,), frozenset())
                self._inverted.remove(slot)
        condition = self._all_set(controls)
        assert condition is not None
        self._emit(gate, angles, slots, condition)

    def _absorb_flip(self, wire: int, condition: Condition) -> bool:
        """Flip a wire without a gate, if that can be done by bookkeeping."""
        if wire in self._slots:
            if not condition:
                self._inverted ^= {self._slots[wire]}
            return not condition
        held = self._folded.get(wire)
        if held is None:
            self._folded[wire] = condition
        elif held == condition:
            del self._folded[wire]
        elif len(differing := held ^ condition) == 1:  # (a and b) xor a is a and not b
            ((slot, value),) = differing
            self._folded[wire] = held & condition | {(slot, not value)}
        else:
            return False
        return True

    def _store(self, wire: int) -> int:
        if wire not in self._slots:
            self._slots[wire] = len(self._slots)
            if wire in self._folded:
                self._emit(qml.PauliX, (), (self._slots[wire],), self._folded.pop(wire))
        return self._slots[wire]

    def _all_set(self, wires: list[int]) -> Condition | None:
        """Where these wires are all 1, or None if that is nowhere."""
        literals: set[tuple[int, bool]] = set()
        for wire in wires:
            if wire in self._slots:
                literals.add(self._literal(wire))
            elif wire in self._folded:
                literals |= self._folded[wire]
            else:
                return None
        return frozenset(literals) if len(dict(literals)) == len(literals) else None

    def _literal(self, wire: int) -> tuple[int, bool]:
        return self._slots[wire], self._slots[wire] not in self._inverted

    def _emit(
        self, gate: type[Operator], angles: tuple[float, ...], targets: tuple[int, ...], condition: Condition
    ) -> None:
        self.steps.append(Step(gate, angles, targets, condition, len(self._slots)))
