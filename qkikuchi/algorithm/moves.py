"""The two terms of K in the tuple encoding. Each replaces the first h vertices, and is its own inverse."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb

from qkikuchi.algorithm.neighbours import Neighbours
from qkikuchi.circuits.arithmetic import FlipIfRepeated, Swap, xor_into
from qkikuchi.circuits.lookup import Lookup
from qkikuchi.circuits.rotations import RotateByCode
from qkikuchi.circuits.sorting import Sort
from qkikuchi.ir.block import Block, Op, Wires, bits_for, within
from qkikuchi.ir.gates import Z


@dataclass(frozen=True)
class TableMove(Block):
    """Replace the first `half` vertices P by their neighbour Q in this slot, weighted by M[P, Q].

    `blocked` flips on a collision before the move or after it. An empty slot gives Q = P, which collides.
    """

    level: int
    half: int
    bits: int
    neighbours: Neighbours

    self_inverse = True

    @property
    def registers(self) -> dict[str, int]:
        return {
            "system": self.level * self.bits,
            "slot": bits_for(self.neighbours.slots),
            "blocked": 1,
            "shortfall": int(self.neighbours.angle_bits > 0),
        }

    @property
    def scratch(self) -> dict[str, int]:
        return {
            "order": comb(self.half, 2),
            "step": self.neighbours.table.address_bits,
            "code": self.neighbours.angle_bits,
            "sign": int(self.neighbours.signed),
        }

    def decompose(
        self,
        system: Wires,
        slot: Wires,
        blocked: Wires,
        shortfall: Wires,
        order: Wires,
        step: Wires,
        code: Wires,
        sign: Wires,
    ) -> Iterator[Op]:
        leaving, arriving = system[: self.half * self.bits], step[len(slot) :]
        lookup = Lookup(self.neighbours.table, (len(step), len(code), len(sign)))
        collides = FlipIfRepeated(self.level + self.half, self.bits, suspects=2 * self.half)
        weigh = [Z(shortfall), RotateByCode(len(code))(code, shortfall)] if code else []  # a reflection
        return within(
            [Sort(self.half, self.bits)(leaving, order), lookup(slot, leaving, step, code, sign)],
            [
                *within(xor_into(leaving, arriving), [collides(arriving, system, blocked)]),
                *weigh,
                *map(Z, sign),
                *xor_into(step, slot + leaving),
            ],
        )


@dataclass(frozen=True)
class BackgroundMove(Block):
    """Exchange the first `half` vertices with `fresh`. `blocked` flips if any of them collides."""

    level: int
    half: int
    bits: int

    self_inverse = True

    @property
    def registers(self) -> dict[str, int]:
        return {"system": self.level * self.bits, "fresh": self.half * self.bits, "blocked": 1}

    def decompose(self, system: Wires, fresh: Wires, blocked: Wires) -> Iterator[Op]:
        yield FlipIfRepeated(self.level + self.half, self.bits, suspects=2 * self.half)(
            fresh, system, blocked
        )
        yield Swap(len(fresh))(fresh, system[: len(fresh)])
