"""Address a table of subsets by colex rank, so that it needs no room for other orders or repeats."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from qkikuchi.circuits.arithmetic import Add
from qkikuchi.circuits.erasure import load
from qkikuchi.circuits.sorting import Sort
from qkikuchi.circuits.tuning import Tuning
from qkikuchi.ir.block import Block, Op, Wires, bits_for, split, within
from qkikuchi.ir.table import WORD, Table


@dataclass(frozen=True)
class AddRank(Block):
    """Add the rank of `count` sorted items from range(size), which is the sum of C(item i, i)."""

    size: int
    count: int
    tuning: Tuning

    @property
    def registers(self) -> dict[str, int]:
        return {"items": self.count * bits_for(self.size), "rank": bits_for(comb(self.size, self.count))}

    @property
    def scratch(self) -> dict[str, int]:
        return {"term": self.registers["rank"]}

    def decompose(self, items: Wires, rank: Wires, term: Wires) -> Iterator[Op]:
        for item, binomials in zip(split(items, bits_for(self.size)), self._binomials, strict=True):
            yield from within(
                [load(binomials, (len(term),), self.tuning)(item, term)], [Add(len(rank))(term, rank)]
            )

    @cached_property
    def _binomials(self) -> list[Table]:
        bits = bits_for(self.size)
        if self.registers["rank"] > WORD or self.size > self.tuning.most_rows:
            return [Table(bits, self.size)] * self.count
        reach = range(self.size - self.count + 1, self.size + 1)  # item i leaves room for those above it
        return [
            Table.of(bits, np.array([[comb(v, i)] for v in range(end)])) for i, end in enumerate(reach, 1)
        ]


@dataclass(frozen=True)
class ByRank(Block):
    """Apply a diagonal block to the rank of the items' set. Its first register must be `rank`."""

    ranking: AddRank
    diagonal: Block

    @property
    def registers(self) -> dict[str, int]:
        others = {name: width for name, width in self.diagonal.registers.items() if name != "rank"}
        return {"items": self.ranking.registers["items"]} | others

    @property
    def scratch(self) -> dict[str, int]:
        return {"order": comb(self.ranking.count, 2), "rank": self.ranking.registers["rank"]}

    def decompose(self, **wires: Wires) -> Iterator[Op]:
        sort = Sort(self.ranking.count, bits_for(self.ranking.size))
        return within(
            [sort(wires["items"], wires["order"]), self.ranking.on(wires)], [self.diagonal.on(wires)]
        )
