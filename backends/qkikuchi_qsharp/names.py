"""Q# names for blocks and wires. A block's or a register's own name may hold any text."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from qkikuchi.ir.block import Wires


def identifier(text: str) -> str:
    """The text's ASCII words, capitalised and joined. It may be empty or start with a digit."""
    words = re.findall("[A-Za-z0-9]+", text.replace("†", " adjoint"))
    return "".join(word[0].upper() + word[1:] for word in words)[:60]


def operation_name(text: str, number: int) -> str:
    """The number keeps it apart from keywords, the standard library and every other block."""
    return f"{identifier(text).lstrip('0123456789') or 'Block'}_{number}"


class Scope:
    """The qubit arrays of one operation, whose wires are numbered in order."""

    def __init__(self) -> None:
        self.arrays: dict[str, int] = {}
        self._places: list[tuple[str, int]] = []

    def declare(self, registers: Mapping[str, int]) -> dict[str, int]:
        """Add the registers that are not empty, and give their widths by their Q# names."""
        added = {}
        for register, width in registers.items():
            if width:
                name = f"q{identifier(register)}"  # no keyword has this form
                name += f"_{len(self.arrays)}" if name in self.arrays else ""
                added[name] = self.arrays[name] = width
                self._places += [(name, i) for i in range(width)]
        return added

    def __len__(self) -> int:
        return len(self._places)

    def qubit(self, wire: int) -> str:
        return "{}[{}]".format(*self._places[wire])

    def array(self, wires: Wires) -> str:
        """An expression for these wires: whole arrays and slices where they are in order."""
        pieces: list[str] = []
        for alone, stretches in groupby(self._stretches(wires), key=self._is_loose):
            if alone:
                pieces.append(f"[{', '.join(self.qubit(wire) for (wire,) in stretches)}]")
            else:
                pieces += map(self._slice, stretches)
        return " + ".join(pieces) or "[]"

    def _stretches(self, wires: Wires) -> Iterator[Wires]:
        for _, run in groupby(enumerate(wires), key=lambda at: (self._places[at[1]][0], at[1] - at[0])):
            yield tuple(wire for _, wire in run)

    def _is_loose(self, stretch: Wires) -> bool:
        return len(stretch) == 1 < self.arrays[self._places[stretch[0]][0]]

    def _slice(self, stretch: Wires) -> str:
        name, first = self._places[stretch[0]]
        return name if len(stretch) == self.arrays[name] else f"{name}[{first}..{first + len(stretch) - 1}]"
