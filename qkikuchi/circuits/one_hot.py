"""Sets held as one bit for each possible member, and the conversion from a sorted list."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qkikuchi.circuits.arithmetic import AddBit
from qkikuchi.circuits.lookup import Lookup
from qkikuchi.ir.block import Block, Op, Wires, bits_for, split
from qkikuchi.ir.table import WORD, Table


def mask_widths(size: int) -> tuple[int, ...]:
    """How a mask of `size` bits is cut into table columns."""
    return tuple(min(WORD, size - start) for start in range(0, size, WORD))


def bit_masks(subsets: np.ndarray, size: int) -> np.ndarray:
    """Each row of members as a mask, in columns of `mask_widths`."""
    masks = np.zeros((len(subsets), len(mask_widths(size))), np.int64)
    for members in subsets.T.astype(np.int64):
        masks[np.arange(len(subsets)), members // WORD] |= 1 << members % WORD
    return masks


@dataclass(frozen=True)
class OneHot(Block):
    """Move `count` distinct sorted items into an empty mask, and leave their registers at zero."""

    size: int
    count: int

    @property
    def registers(self) -> dict[str, int]:
        return {"items": self.count * bits_for(self.size), "mask": self.size}

    @property
    def scratch(self) -> dict[str, int]:
        return {"seen": bits_for(self.count + 1)}

    def decompose(self, items: Wires, mask: Wires, seen: Wires) -> Iterator[Op]:
        bits = bits_for(self.size)
        singletons = Table.of(bits, bit_masks(np.arange(self.size)[:, None], self.size))
        yield from (Lookup(singletons, mask_widths(self.size))(item, mask) for item in split(items, bits))
        for member, present in enumerate(mask):  # the set bit with i others below it erases item i
            erase = Table.of(len(seen), member * np.eye(self.count, dtype=np.int64))
            yield Lookup(erase, (bits,) * self.count).controlled()(present, seen, items)
            yield AddBit(len(seen))(present, seen)
        yield from (AddBit(len(seen)).adjoint()(present, seen) for present in mask)
