"""Load a table's row, and later erase it by measurement, whatever its width (Berry et al., 2019)."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from qkikuchi.circuits.lookup import Lookup, cheapest_lookup
from qkikuchi.circuits.tuning import Tuning
from qkikuchi.ir.block import Block, Op, Wires
from qkikuchi.ir.meaning import Erasure
from qkikuchi.ir.table import Table


def load(table: Table, widths: tuple[int, ...], tuning: Tuning) -> Block:
    """A lookup into targets that are zero, for use in `within`. Its adjoint is the cheapest there is."""
    lookup = cheapest_lookup(table, widths, tuning)
    measured = Erase(lookup, tuning)
    return Load(measured) if measured.correction.toffolis < lookup.toffolis else lookup


@dataclass(frozen=True)
class Erase(Erasure):
    """Return `data` to zero, given that it holds the table's row at `address`."""

    lookup: Lookup
    tuning: Tuning

    @property
    def registers(self) -> dict[str, int]:
        return {"address": self.lookup.table.address_bits, "data": sum(self.lookup.widths)}

    def decompose(self, address: Wires, data: Wires) -> list[Op]:
        return [self.lookup(address, data)]

    def adjoint(self) -> Block:
        return Load(self)

    @cached_property
    def correction(self) -> Lookup:
        table = self.lookup.table
        every_row = table if table.is_shape else table.with_values(np.ones((table.rows, 1), np.int64))
        return cheapest_lookup(every_row, (), self.tuning, signed=True)

    def masks(self) -> list[int]:
        offsets = [0, *accumulate(self.lookup.widths)][:-1]
        rows = self.lookup.table.values.tolist()
        return [sum(value << offset for value, offset in zip(row, offsets, strict=False)) for row in rows]


@dataclass(frozen=True)
class Load(Block):
    """Write the table's row at `address` into `data`, which must be zero."""

    erase: Erase

    @property
    def registers(self) -> dict[str, int]:
        return self.erase.registers

    def decompose(self, address: Wires, data: Wires) -> list[Op]:
        return self.erase.decompose(address, data)

    def adjoint(self) -> Block:
        return self.erase
