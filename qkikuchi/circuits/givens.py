"""Real states of one Hamming weight, from rotations that move a set qubit to another wire."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import atan2, cos, hypot, sin

import numpy as np

from qkikuchi.circuits.rotations import Multiplexor
from qkikuchi.hypergraph.subsets import all_subsets
from qkikuchi.ir.block import Block, Circuit, Op, Wires, undo, within
from qkikuchi.ir.gates import CX, CZ, H, X, ry
from qkikuchi.ir.table import Table

_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Givens(Block):
    """Where `controls` hold `pattern`, a 1 in `source` moves to an empty `target` with amplitude sin(angle)."""

    angle: float
    pattern: tuple[bool, ...] = ()

    @property
    def registers(self) -> dict[str, int]:
        return {"controls": len(self.pattern), "source": 1, "target": 1}

    def decompose(self, controls: Wires, source: Wires, target: Wires) -> Iterator[Op]:
        if not controls:
            return within([H(source), CX(source, target)], [ry(self.angle)(source), ry(self.angle)(target)])
        address = sum(bit << place for place, bit in enumerate((*self.pattern, True)))
        turn = Multiplexor(Table.of(len(controls) + 1, np.array([2 * self.angle]), np.array([address])))
        return within([CX(target, source)], [turn(controls, source, target)])


def prepare_fixed_weight(qubits: int, weight: int, amplitudes: np.ndarray) -> Block:
    """The state with these real amplitudes, of norm one, on the `weight`-subsets in colex order.

    It moves the ones or the zeros, whichever are fewer. With two of them or one, every gate joins neighbours.
    """
    holes = 2 * weight > qubits
    if holes:  # taking complements reverses colex order
        weight, amplitudes = qubits - weight, amplitudes[::-1]
    rotations, runs = _gather_into_runs(qubits, weight, amplitudes)
    steps = [*_prepare_runs(qubits, weight, runs), *undo(rotations), *map(X, range(qubits if holes else 0))]
    return Circuit("FixedWeight", {"system": qubits}, steps)


def _gather_into_runs(qubits: int, weight: int, amplitudes: np.ndarray) -> tuple[list[Op], np.ndarray]:
    """Rotations that empty every subset but the runs of consecutive wires, and those runs' amplitudes.

    A subset is emptied into the one whose last run lies a wire lower.
    """
    subsets, left = all_subsets(qubits, weight), np.array(amplitudes, float)
    occupied = np.zeros((len(subsets), qubits), bool)
    np.put_along_axis(occupied, subsets, True, axis=1)
    last_run = (subsets[:, -1:] - subsets == np.arange(weight)[::-1]).sum(axis=1)

    def turn(row: int) -> tuple[int, list[int], int]:
        return last_run[row], subsets[row, : -last_run[row]].tolist(), -subsets[row, -1]

    emptied, rotations = np.zeros(len(subsets), bool), []
    for row in sorted(np.flatnonzero(last_run < weight), key=turn):
        if abs(left[row]) > _NEGLIGIBLE:
            source = int(subsets[row, -1])
            target = source - int(last_run[row])
            # Colex order pairs each subset that can make this move with the one that it becomes.
            before = np.flatnonzero(occupied[:, source] & ~occupied[:, target])
            after = np.flatnonzero(occupied[:, target] & ~occupied[:, source])
            differing = occupied[before] != occupied[row]
            controls = _separating(
                differing[emptied[before] != emptied[after]], occupied[row], target, source
            )
            angle = atan2(left[row], left[after[np.searchsorted(before, row)]])
            acts = ~differing[:, controls].any(axis=1)
            stays, moves = left[before[acts]], left[after[acts]]
            left[before[acts]] = cos(angle) * stays - sin(angle) * moves
            left[after[acts]] = sin(angle) * stays + cos(angle) * moves
            rotations.append(Givens(angle, tuple(occupied[row, controls].tolist()))(controls, source, target))
        emptied[row] = True
    return rotations, left[last_run == weight]


def _separating(differing: np.ndarray, occupied: np.ndarray, target: int, source: int) -> list[int]:
    """A few nearby wires that tell a subset from those that a rotation would refill."""
    surest = [wire for wire in np.flatnonzero(occupied).tolist() if wire != source]
    distance = np.abs(np.arange(len(occupied)) - (target + source) / 2)
    controls: list[int] = []
    while len(differing):
        controls.append(int(np.argmax(differing.sum(axis=0) - distance / len(occupied))))
        differing = differing[~differing[:, controls[-1]]]
    return min(controls, surest, key=len)


def _prepare_runs(qubits: int, length: int, amplitudes: np.ndarray) -> Iterator[Op]:
    """Amplitude i on the run of ones from wire i: ones up to its end, less the ones before its start."""
    tails = [float(amplitudes[-1])]
    for amplitude in amplitudes[-2::-1]:
        tails.append(hypot(amplitude, tails[-1]))
    yield from map(X, range(length))
    for wire, ends, goes_on in zip(range(length, qubits), amplitudes, tails[-2::-1], strict=False):
        angle = atan2(goes_on, ends)
        if wire == length:
            yield ry(2 * angle)(wire)
        else:  # on a target that is still zero, one CZ controls a rotation
            yield from within([ry(-angle)(wire)], [CZ(wire - 1, wire)])
    for stride in (1, 1) if length == 2 else (length,):  # modulo 2, two differences make one of stride 2
        yield from (CX(wire + stride, wire) for wire in range(qubits - stride))
