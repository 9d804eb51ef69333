"""A circuit as one definition for each distinct block, for formats in which a definition can call another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

from qkikuchi.errors import TooLarge
from qkikuchi.ir.block import Block, Op, Repeat, Wires
from qkikuchi.ir.gates import Gate

MOST_OPERANDS = 15_000_000
"""A step counts once for each of its wires, as it does in a file. This is some five million gates."""

_Outline = tuple[int, list[Block]]  # the operands in a block's own steps, and the blocks that they call


@dataclass(frozen=True, eq=False)
class Definition:
    """Steps that run `times` times. `qubits` counts the registers and then all the scratch."""

    name: str
    qubits: int
    steps: list["Step"] = field(repr=False)
    times: int


Step = tuple[Gate | Definition, Wires]


def definitions(block: Block, purpose: str, most: int = MOST_OPERANDS) -> list[Definition]:
    """Each definition after those that it calls, and the block's own last. Qubits are those of `flatten`."""
    # Summaries refuse a huge table unlisted. But they let one typical round stand for all, so count twice.
    _distinct(block, _summarised, purpose, most)
    defined: dict[Block, Definition] = {}
    for each in _distinct(block, _listed, purpose, most):
        defined[each] = _define(each, defined)
    return list(defined.values())


def _define(block: Block, defined: dict[Block, Definition]) -> Definition:
    qubits = free = block.width + block.own_scratch

    @cache  # a long body repeats a few steps
    def step(op: Op) -> Step:
        nonlocal qubits
        if isinstance(op.block, Gate):
            return op.block, op.wires
        called = defined[op.block]
        top = free + called.qubits - len(op.wires)
        qubits = max(qubits, top)
        return called, (*op.wires, *range(free, top))

    steps = list(map(step, _once(block)))
    return Definition(block.name, qubits, steps, block.times if isinstance(block, Repeat) else 1)


def _distinct(root: Block, outline: Callable[[Block], _Outline], purpose: str, most: int) -> list[Block]:
    found: dict[Block, None] = {}
    total = 0

    def visit(block: Block) -> None:
        nonlocal total
        operands, children = outline(block)
        total += operands
        if total > most:
            raise TooLarge(
                f"Even with each distinct block written once, the circuit has more than {most:,} operands, "
                f"the limit for {purpose}. Try one part of it, fewer vertices, a wider gap or fewer rounds."
            )
        for child in children:
            if not isinstance(child, Gate) and child not in found:
                visit(child)
        found[block] = None

    visit(root)
    return list(found)


def _summarised(block: Block) -> _Outline:
    if isinstance(block, Repeat) or (uses := block.summary()) is None:
        return _listed(block)
    return sum(use.times * use.block.width for use in uses), [use.block for use in uses if use.times]


def _listed(block: Block) -> _Outline:
    steps = _once(block)
    return sum(len(op.wires) for op in steps), [op.block for op in steps]


def _once(block: Block) -> Sequence[Op]:
    """The block's steps, with a repeat's listed once. A lone gate is its own step."""
    if isinstance(block, Repeat):
        return [block.block(range(block.width))] if block.times else []
    return [block(range(block.width))] if isinstance(block, Gate) else block.body
