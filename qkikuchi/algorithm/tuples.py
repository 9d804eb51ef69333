"""The tuple encoding: `level` registers of one vertex each, in a symmetric state with no repeats."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import atan2, comb, factorial, perm, sqrt
from typing import ClassVar

import numpy as np

from qkikuchi.algorithm.guide import Guide
from qkikuchi.algorithm.moves import BackgroundMove, TableMove
from qkikuchi.algorithm.neighbours import Neighbours, neighbours
from qkikuchi.algorithm.sorted_guide import sorted_guide
from qkikuchi.circuits.amplification import Schedule
from qkikuchi.circuits.preparation import PrepareState, Uniform
from qkikuchi.circuits.sorting import BringToFront, Shuffle
from qkikuchi.circuits.tuning import Tuning
from qkikuchi.circuits.walk import Walk, keep_state
from qkikuchi.classical.tensor import CentredTensor
from qkikuchi.hypergraph.subsets import all_subsets, rank
from qkikuchi.ir.block import Block, Circuit, Op, Wires, bits_for, lay_out, split, within
from qkikuchi.ir.control import When
from qkikuchi.ir.cost import cost
from qkikuchi.ir.gates import Z, ry
from qkikuchi.ir.state import State
from qkikuchi.ir.table import Table

_DENSE_ENOUGH = 8  # p-sets for each edge, up to which one signed table is worth trying


@dataclass(frozen=True)
class Background:
    """The product-form term: the vertices' weights, and the sum of their squares."""

    weights: Table
    squared_norm: float


@dataclass(frozen=True, eq=False)
class TupleEncoding:
    """K as a linear combination of a table term and, if the tensor has one, a background term."""

    name: ClassVar[str] = "tuple"

    vertices: int
    order: int
    level: int
    scale: float
    neighbours: Neighbours
    background: Background | None
    tuning: Tuning

    @classmethod
    def of(cls, tensor: CentredTensor, level: int, tuning: Tuning) -> "TupleEncoding":
        """Whichever of the two forms below takes fewer Toffolis for each unit of K."""
        forms = [cls.sparse(tensor, level, tuning)]
        if tensor.weights is not None and comb(tensor.vertices, tensor.order) <= _DENSE_ENOUGH * len(
            tensor.edges
        ):
            forms.append(cls.dense(tensor, level, tuning))
        return min(forms, key=lambda form: form.alpha * cost(form.walk).toffoli)

    @classmethod
    def sparse(cls, tensor: CentredTensor, level: int, tuning: Tuning) -> "TupleEncoding":
        """A table of the edges, less the background."""
        n, w = tensor.vertices, tensor.weights
        background = None if w is None or not w.any() else Background(Table.of(bits_for(n), w), float(w @ w))
        table = neighbours(n, tensor.edges, tensor.values, tuning.angle_bits)
        return cls(n, tensor.order, level, tensor.scale, table, background, tuning)

    @classmethod
    def dense(cls, tensor: CentredTensor, level: int, tuning: Tuning) -> "TupleEncoding":
        """One signed table of every p-set."""
        n = tensor.vertices
        return cls.sparse(CentredTensor(n, all_subsets(n, tensor.order), tensor.dense()), level, tuning)

    @property
    def half(self) -> int:
        return self.order // 2

    @property
    def bits(self) -> int:
        return bits_for(self.vertices)

    @property
    def term_weights(self) -> tuple[float, float]:
        """The table's and the background's shares of alpha, for one choice of positions."""
        norm = self.background.squared_norm if self.background else 0.0
        return self.neighbours.slots * self.neighbours.largest, norm**self.half / factorial(self.half)

    @property
    def alpha(self) -> float:
        return self.scale * comb(self.level, self.half) * sum(self.term_weights)

    @cached_property
    def ancillas(self) -> dict[str, int]:
        return {
            "term": int(self.background is not None),
            "positions": sum(bits_for(self.level - i) for i in range(self.half)),
            "slot": bits_for(self.neighbours.slots),
            "fresh": self.half * self.bits if self.background else 0,
            "blocked": 1,
            "shortfall": int(self.neighbours.angle_bits > 0),
        }

    @cached_property
    def prepare(self) -> Block:
        return TuplePrepare(self)

    @cached_property
    def walk(self) -> Walk:
        return Walk(TupleSelect(self), keep_state(self.prepare, self.tuning.workspace))

    @property
    def spellings(self) -> int:
        return factorial(self.level)

    @property
    def branches(self) -> int:
        fresh = self.vertices**self.half if self.background else 0
        return perm(self.level, self.half) * (self.neighbours.slots * 2 ** self.ancillas["shortfall"] + fresh)

    @property
    def reachable(self) -> int:
        return 2 * perm(self.vertices, self.level) * self.branches

    def guide(self, guide: Guide, schedule: Schedule) -> Block:
        in_order, shuffle = sorted_guide(guide, schedule, self.tuning), Shuffle(self.level, self.bits)
        flags, position = in_order.registers["failed"], shuffle.registers["position"]
        registers = {"system": self.level * self.bits, "failed": flags + position}
        system, failed = lay_out(registers).values()
        on_success = When(flags, 0, shuffle, self.tuning.workspace)(failed[:flags], system, failed[flags:])
        return Circuit("Guide", registers, [in_order(system, failed[:flags]), on_success])

    def spell(self, vertices: list[int]) -> int:
        return sum(vertex << (i * self.bits) for i, vertex in enumerate(vertices))

    def subsets(self, state: State, system: Wires) -> np.ndarray:
        rows = np.sort(np.stack([state.read(item) for item in split(system, self.bits)], axis=1))
        valid = np.diff(rows).all(axis=1) & (rows[:, -1] < self.vertices)
        return np.where(valid, rank(rows * valid[:, None], self.vertices), -1)

    def draws(self, positions: Wires) -> Iterator[tuple[int, Wires]]:
        """Positions are drawn without replacement: for each draw, the choices left and its register."""
        for choices in range(self.level, self.level - self.half, -1):
            yield choices, positions[: bits_for(choices)]
            positions = positions[bits_for(choices) :]


@dataclass(frozen=True)
class TuplePrepare(Block):
    """Choose the positions to move, a term, and that term's slot or fresh vertices."""

    encoding: TupleEncoding

    @property
    def registers(self) -> dict[str, int]:
        return self.encoding.ancillas

    def decompose(self, term: Wires, positions: Wires, slot: Wires, fresh: Wires, **_: Wires) -> Iterator[Op]:
        encoding = self.encoding
        yield from (Uniform(choices)(index) for choices, index in encoding.draws(positions))
        if encoding.background:
            table, background = encoding.term_weights
            yield ry(2 * atan2(sqrt(background), sqrt(table)))(term)
            weights = PrepareState(encoding.background.weights, encoding.tuning)
            yield from (weights.controlled()(term, vertex) for vertex in split(fresh, encoding.bits))
        yield When(len(term), 0, Uniform(encoding.neighbours.slots))(term, slot)


@dataclass(frozen=True)
class TupleSelect(Block):
    """Bring the chosen positions to the front, make the chosen term's move, and put them back."""

    encoding: TupleEncoding

    self_inverse = True

    @property
    def registers(self) -> dict[str, int]:
        return {"system": self.encoding.level * self.encoding.bits} | self.encoding.ancillas

    def decompose(self, **wires: Wires) -> Iterator[Op]:
        encoding, system, term = self.encoding, wires["system"], wires["term"]
        sizes = encoding.level, encoding.half, encoding.bits
        gather = [
            BringToFront(choices, encoding.bits)(index, system[-choices * encoding.bits :])
            for choices, index in encoding.draws(wires["positions"])
        ]
        table, background = TableMove(*sizes, encoding.neighbours), BackgroundMove(*sizes)
        moves = [When(len(term), 0, table)(term, table.on(wires).wires)]
        if term:
            moves += [background.controlled()(term, background.on(wires).wires), Z(term)]
        return within(gather, moves)
