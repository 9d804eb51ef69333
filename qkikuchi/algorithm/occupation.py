"""The occupation encoding: one qubit for each vertex, `level` of them set.

K is the sum of A_S X_S, between projections onto that Hamming weight. It needs few scratch qubits,
so a whole program fits a state-vector simulator, but alpha grows with every p-set.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb
from typing import ClassVar

import numpy as np

from qkikuchi.algorithm.guide import Guide
from qkikuchi.algorithm.sorted_guide import sorted_guide
from qkikuchi.circuits.amplification import Schedule
from qkikuchi.circuits.arithmetic import AddBit
from qkikuchi.circuits.lookup import Lookup
from qkikuchi.circuits.one_hot import OneHot, bit_masks, mask_widths
from qkikuchi.circuits.preparation import PrepareState, Uniform
from qkikuchi.circuits.rotations import WIDEST_MULTIPLEXOR
from qkikuchi.circuits.tuning import Tuning
from qkikuchi.circuits.walk import Walk
from qkikuchi.classical.tensor import CentredTensor
from qkikuchi.hypergraph.subsets import all_subsets, rank
from qkikuchi.ir.block import Block, Circuit, Op, Wires, bits_for, lay_out, within
from qkikuchi.ir.control import When
from qkikuchi.ir.gates import MINUS_ONE
from qkikuchi.ir.state import State
from qkikuchi.ir.table import Table
from qkikuchi.limits import require_memory


@dataclass(frozen=True, eq=False)
class OccupationEncoding:
    name: ClassVar[str] = "occupation"
    spellings: ClassVar[int] = 1

    vertices: int
    order: int
    level: int
    alpha: float
    roots: Table  # the square root of each term's size
    terms: Table  # each term's vertices as bit masks, then its sign
    tuning: Tuning

    @classmethod
    def of(cls, tensor: CentredTensor, level: int, tuning: Tuning) -> "OccupationEncoding":
        n, order = tensor.vertices, tensor.order
        count = len(tensor.edges) if tensor.weights is None else comb(n, order)
        needed = 32 * count * (len(mask_widths(n)) + order)
        require_memory(needed, "The occupation encoding's table", "Try the tuple encoding.")
        subsets = tensor.edges if tensor.weights is None else all_subsets(n, order)
        entries = tensor.scale * tensor.values if tensor.weights is None else tensor.dense()
        bits = bits_for(count)
        terms = Table.of(bits, np.column_stack([bit_masks(subsets, n), entries < 0]))
        roots = Table.of(bits, np.sqrt(np.abs(entries)))
        # The lookup borrows `bits` qubits in any case, so wide comparisons may too.
        lean = replace(tuning, workspace=max(bits, bits_for(order + 1) + 2))
        return cls(n, order, level, float(np.abs(entries).sum()), roots, terms, lean)

    @cached_property
    def prepare(self) -> Block:
        roots = self.roots
        even = not roots.is_shape and roots.keys[-1] < roots.rows and np.ptp(roots.values) < 1e-12
        state = Uniform(roots.rows) if even else PrepareState(roots, self.tuning)
        return Circuit("Terms", {"index": roots.address_bits}, [state(range(state.width))])

    @cached_property
    def walk(self) -> Walk:
        registers = {"system": self.vertices} | self.prepare.registers
        system, index = lay_out(registers).values()
        flip = Lookup(self.terms, mask_widths(self.vertices), signed=True)
        return Walk(Circuit("FlipTerm", registers, [flip(index, system)]), KeepWeight(self))

    @property
    def branches(self) -> int:
        return self.terms.rows

    @property
    def reachable(self) -> int:
        weights = range(max(self.level - self.order, self.level % 2), self.level + self.order + 1, 2)
        return 2**self.terms.address_bits * sum(comb(self.vertices, weight) for weight in weights)

    def guide(self, guide: Guide, schedule: Schedule) -> Block:
        n, (first, *others) = self.vertices, guide.factors
        if not (others or schedule.rounds) and n <= WIDEST_MULTIPLEXOR and first.entries is not None:
            masks = bit_masks(all_subsets(n, self.level), n)[:, 0]
            direct = PrepareState(Table.of(n, first.entries, masks), self.tuning)
            return Circuit("Guide", {"system": n, "failed": 0}, [direct(range(n))])
        in_order = sorted_guide(guide, schedule, self.tuning)
        registers = {"system": n, "failed": in_order.width}  # a guide that succeeds has its tuple erased
        system, failed = lay_out(registers).values()
        convert = OneHot(n, self.level)(failed[: in_order.registers["system"]], system)
        return Circuit("Guide", registers, [in_order(failed), convert])

    def spell(self, vertices: list[int]) -> int:
        return sum(1 << vertex for vertex in vertices)

    def subsets(self, state: State, system: Wires) -> np.ndarray:
        occupied = np.stack([state.holds((wire,), 1) for wire in system], axis=1)
        valid = occupied.sum(axis=1) == self.level
        ranks = np.full(len(state), -1)
        ranks[valid] = rank(np.nonzero(occupied[valid])[1].reshape(-1, self.level), self.vertices)
        return ranks


@dataclass(frozen=True)
class KeepWeight(Block):
    """The walk's reflection. It keeps the prepared index with `level` vertices set, and negates the rest.

    A term changes the weight by an even number up to the order, so a short counter's upper bits tell.
    """

    encoding: OccupationEncoding

    self_inverse = True

    @property
    def registers(self) -> dict[str, int]:
        return {"system": self.encoding.vertices} | self.encoding.prepare.registers

    @property
    def scratch(self) -> dict[str, int]:
        return {"weight": bits_for(self.encoding.order + 1)}

    def decompose(self, system: Wires, index: Wires, weight: Wires) -> Iterator[Op]:
        encoding, key = self.encoding, weight[1:] + index
        room = encoding.tuning.workspace and encoding.tuning.workspace - len(weight)
        kept = When(len(key), encoding.level % 2 ** len(weight) // 2, MINUS_ONE, room)
        count = [AddBit(len(weight))(vertex, weight) for vertex in system]
        yield from within([encoding.prepare.adjoint()(index), *count], [kept(key)])
        yield MINUS_ONE()
