"""Unary iteration: visit each of a table's keys with one qubit that is 1 only at that address."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from qkikuchi.ir.block import Op, Use, Wires
from qkikuchi.ir.gates import AND, CX, UNAND, X


def iterate(
    keys: np.ndarray,
    control: Wires,
    address: Wires,
    path: Wires,
    leaf: Callable[[range, Wires], Iterable[Op]],
) -> Iterator[Op]:
    """Call `leaf` with each run of equal keys and its qubit. With no address and no control it gets none."""

    def visit(rows: range, bits: int, active: Wires, path: Wires) -> Iterator[Op]:
        if not rows:
            return
        if bits == 0:
            yield from leaf(rows, active)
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

    return visit(range(len(keys)), len(address), control, path)


def iteration_uses(prefixes: list[tuple[int, int]], controls: int) -> list[Use]:
    """The gates of `iterate` outside its leaves: one AND for each inner node of the tree of keys."""
    top = 1 - controls  # the first length of prefix that has a qubit of its own
    inner = sum(count for count, _ in prefixes[top:-1])
    switches = [2 * ending_in_zero for _, ending_in_zero in prefixes[1:]]
    return [Use(AND, inner), Use(UNAND, inner), Use(X, sum(switches[:top])), Use(CX, sum(switches[top:]))]
