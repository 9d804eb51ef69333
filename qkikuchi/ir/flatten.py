"""Expand a block into gates on numbered qubits."""

from collections.abc import Iterator

from qkikuchi.ir.block import Block, Wires
from qkikuchi.ir.gates import Gate, Kind
from qkikuchi.ir.meaning import Erasure


def flatten(block: Block) -> Iterator[tuple[Gate, Wires]]:
    """Every gate in order. Qubits are the registers, then scratch, which is reused like a stack."""
    return expand(block, tuple(range(block.width)), block.width)


def corrections(erasure: Erasure) -> Iterator[tuple[Gate, Wires, int | None]]:
    """The gates that follow an erasure's measurement, each with its mask if it depends on the outcome."""
    masks = iter(erasure.masks())
    for gate, wires in expand(erasure.correction, erasure.layout["address"], erasure.width):
        yield gate, wires, next(masks) if gate.kind in (Kind.Z, Kind.CZ) else None


def expand(block: Block, wires: Wires, free: int) -> Iterator[tuple[Gate, Wires]]:
    """Every gate of a block on these wires, with scratch from `free` up."""
    if isinstance(block, Gate):
        yield block, wires
        return
    place = (*wires, *range(free, free + block.own_scratch)).__getitem__
    for child, local, _ in block.body:
        placed = tuple(map(place, local))
        if isinstance(child, Gate):
            yield child, placed
        else:
            yield from expand(child, placed, free + block.own_scratch)
