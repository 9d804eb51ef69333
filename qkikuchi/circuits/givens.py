"""The rotation that moves a set qubit to another wire, as a gate and on a vector of one Hamming weight."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import cos, sin

import numpy as np

from qkikuchi.circuits.rotations import Multiplexor
from qkikuchi.hypergraph.subsets import all_subsets
from qkikuchi.ir.block import Block, Op, Wires, within
from qkikuchi.ir.gates import CX, H, ry
from qkikuchi.ir.table import Table


@dataclass(frozen=True)
class Givens(Block):
    """Where `controls` hold `pattern`, a lone 1 moves from `source` to `target` by sin(angle)."""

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


def occupancy(qubits: int, weight: int) -> np.ndarray:
    """[i, wire] says whether the i-th subset in colex order holds the wire."""
    subsets = all_subsets(qubits, weight)
    occupied = np.zeros((len(subsets), qubits), bool)
    np.put_along_axis(occupied, subsets, True, axis=1)
    return occupied


def movers(occupied: np.ndarray, source: int, target: int) -> np.ndarray:
    """The subsets that can make the move, and in a second row those that they become."""
    return np.array(
        [np.flatnonzero(occupied[:, a] & ~occupied[:, b]) for a, b in ((source, target), (target, source))]
    )


def rotate(amplitudes: np.ndarray, pairs: np.ndarray, angle: float) -> None:
    """Apply `Givens(angle)` in place, to these pairs of rows from `movers`."""
    before, after = amplitudes[pairs]
    amplitudes[pairs] = cos(angle) * before - sin(angle) * after, sin(angle) * before + cos(angle) * after
