"""The circuit that prepares the guide on sorted tuples of vertices. Both encodings start from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from math import comb

import numpy as np

from qkikuchi.algorithm.guide import Factor, Guide
from qkikuchi.circuits.amplification import Amplify, Schedule
from qkikuchi.circuits.arithmetic import xor_into
from qkikuchi.circuits.preparation import PrepareState
from qkikuchi.circuits.sorting import Insert
from qkikuchi.circuits.tuning import Tuning
from qkikuchi.ir.block import Block, Op, Wires, bits_for, split, within
from qkikuchi.ir.control import When
from qkikuchi.ir.gates import X


def sorted_guide(guide: Guide, schedule: Schedule, tuning: Tuning) -> Block:
    """Leaves the guide in `system` where `failed` is zero.

    The projection succeeds far more often on a strong instance than on noise, so only a fixed-point
    schedule can amplify it.
    """
    return Amplify(ProjectedProduct(guide, tuning), "failed", 0, schedule, tuning.workspace)


@dataclass(frozen=True)
class Merge(Block):
    """Merge two sorted runs of items. Where `record` ends at zero, all interleavings have been summed.

    Merging is reversible only if it notes where the new items went. Unpreparing the even
    superposition of those notes is the projection onto symmetric states.
    """

    old: int
    new: int
    bits: int
    tuning: Tuning

    @property
    def registers(self) -> dict[str, int]:
        total = self.old + self.new
        return {"items": total * self.bits, "record": self.new * bits_for(total)}

    def decompose(self, items: Wires, record: Wires) -> Iterator[Op]:
        total = self.old + self.new
        for count, position in enumerate(split(record, bits_for(total)), self.old + 1):
            yield Insert(count, self.bits)(items[: count * self.bits], position[: bits_for(count)])
        interleavings = Factor(total, self.new, np.ones(comb(total, self.new)))
        yield PrepareState(interleavings.table, self.tuning).adjoint()(record)


@dataclass(frozen=True)
class ProjectedProduct(Block):
    """Prepare the factors side by side, merge them, and flag any vertex that occurs twice."""

    guide: Guide
    tuning: Tuning

    @property
    def registers(self) -> dict[str, int]:
        records = sum(merge.registers["record"] for merge in self._merges)
        neighbours = self.guide.level - 1 if self._merges else 0
        return {"system": self.guide.level * self._bits, "failed": records + neighbours}

    def decompose(self, system: Wires, failed: Wires) -> Iterator[Op]:
        unused = system
        for factor in self.guide.factors:
            width = factor.size * self._bits
            yield PrepareState(factor.table, self.tuning)(unused[:width])
            unused = unused[width:]
        for merge in self._merges:
            items, record = merge.registers.values()
            yield merge(system[:items], failed[:record])
            failed = failed[record:]
        for (left, right), equal in zip(pairwise(split(system, self._bits)), failed, strict=False):
            yield from within(xor_into(left, right), [When(self._bits, 0, X)(right, equal)])

    @property
    def _bits(self) -> int:
        return bits_for(self.guide.vertices)

    @cached_property
    def _merges(self) -> list[Merge]:
        sizes = [factor.size for factor in self.guide.factors]
        runs = zip(accumulate(sizes), sizes[1:], strict=False)
        return [Merge(old, new, self._bits, self.tuning) for old, new in runs]
