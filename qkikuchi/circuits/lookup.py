"""Table lookup by unary iteration over the tree of the table's keys."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from qkikuchi.ir.block import Block, Op, Use, Wires
from qkikuchi.ir.gates import AND, CX, MINUS_ONE, UNAND, X, Z
from qkikuchi.ir.meaning import Permutation
from qkikuchi.ir.table import Table


@dataclass(frozen=True)
class Lookup(Permutation):
    """XOR the table's row at `address` into the targets, one column each.

    It takes one Toffoli for each inner node of the tree of keys, so a sparse table pays for its
    entries and not for its address space. If `signed`, a last column of ones marks rows that also
    negate the state.
    """

    table: Table
    widths: tuple[int, ...]
    signed: bool = False
    controls: int = 0  # 0 or 1: a control is the root of the tree, and costs one Toffoli

    self_inverse = True

    @property
    def registers(self) -> dict[str, int]:
        return {"control": self.controls, "address": self.table.address_bits} | self._columns

    @property
    def scratch(self) -> dict[str, int]:
        return {"path": max(self.table.address_bits - 1 + self.controls, 0) if self.table.rows else 0}

    def controlled(self) -> Block:
        return super().controlled() if self.controls else replace(self, controls=1)

    def action(
        self, control: np.ndarray, address: np.ndarray, **targets: np.ndarray
    ) -> dict[str, np.ndarray]:
        rows = self._rows(control, address)
        return {name: targets[name] ^ rows[:, i] for i, name in enumerate(self._columns)}

    def signs(self, control: np.ndarray, address: np.ndarray, **_: np.ndarray) -> np.ndarray | None:
        return 1 - 2 * self._rows(control, address)[:, -1] if self.signed else None

    def decompose(self, control: Wires, address: Wires, path: Wires, **targets: Wires) -> Iterator[Op]:
        keys = self.table.keys

        def write(row: int, active: Wires) -> Iterator[Op]:
            values = self.table.values[row].tolist()
            for value, wires in zip(values, targets.values(), strict=False):
                yield from ((CX if active else X)(active, w) for i, w in enumerate(wires) if value >> i & 1)
            if self.signed and values[-1]:
                yield (Z if active else MINUS_ONE)(active)

        def visit(rows: range, bits: int, active: Wires, path: Wires) -> Iterator[Op]:
            """Serve the rows that share all but their last `bits` bits, where `active` is 1."""
            if not rows:
                return
            if bits == 0:
                yield from write(rows[0], active)
                return
            bit, below = address[bits - 1], bits - 1
            middle = rows[0] + int(np.searchsorted(keys[rows[0] : rows.stop] >> below & 1, 1))
            node, deeper = (path[:1], path[1:]) if active else ((bit,), path)
            other_branch = CX(active, node) if active else X(node)
            if active:
                yield AND(active, bit, node)
            if middle > rows[0]:
                yield other_branch
                yield from visit(range(rows[0], middle), below, node, deeper)
                yield other_branch
            yield from visit(range(middle, rows.stop), below, node, deeper)
            if active:
                yield UNAND(active, bit, node)

        return visit(range(self.table.rows), len(address), control, path)

    def summary(self) -> list[Use] | None:
        table, top = self.table, 1 - self.controls  # the first length at which a qubit marks the node
        if table.address_bits == 0 and not table.is_shape:
            return None
        if table.is_shape:
            ones, negated = table.rows * sum(self.widths), table.rows
        else:
            ones = int(np.bitwise_count(table.values[:, : len(self.widths)]).sum())
            negated = int(table.values[:, -1].sum())
        inner = sum(count for count, _ in table.prefixes[top:-1])
        switches = [2 * ending_in_zero for _, ending_in_zero in table.prefixes[1:]]
        return [
            Use(AND, inner),
            Use(UNAND, inner),
            Use(X, sum(switches[:top])),
            Use(CX, sum(switches[top:]) + ones),
            Use(Z, negated if self.signed else 0),
        ]

    @property
    def _columns(self) -> dict[str, int]:
        return {f"column_{i}": width for i, width in enumerate(self.widths)}

    def _rows(self, control: np.ndarray, address: np.ndarray) -> np.ndarray:
        rows = self.table.at(address)
        return rows * control[:, None] if self.controls else rows
