"""Delimited text as rows of cells, without its comments, blank lines, quotes and padding."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from qkikuchi.errors import InputError
from qkikuchi.hypergraph.capacity import require_capacity
from qkikuchi.hypergraph.hypergraph import Incidences

_SEPARATORS = "\t;,| "  # the earlier wins on a line with several, as in "Smith, J; Doe, A"
_SAMPLED_LINES = 5000
_QUOTED = re.compile(r'"[^"]*"')
_COMMENT = re.compile(r'^[ \t]*(?:#|%|//|"# ).*|^sep=.$', re.MULTILINE)
_TRAILING_COMMENT = re.compile(r'("[^"\n]*")|[ \t](?:#|//)(?: .*)?$', re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Table:
    """The cells that are not empty, in reading order. Equal cells share one entry of `words`."""

    words: list[str]
    cells: np.ndarray  # each cell's position in words
    lines: np.ndarray  # each cell's line, from 1
    columns: np.ndarray  # each cell's column, from 0
    separator: str

    @classmethod
    def parse(cls, text: str, comments: bool = True) -> "Table":
        require_capacity(edges=text.count("\n"))
        lines = (_without_comments(text) if comments else text).split("\n")
        separator = _separator(lines)
        rows = Incidences.of(_rows(lines, separator))
        position: dict[str, int] = {}
        tidied = [position.setdefault(word.strip().strip("\ufeff\u200b"), len(position)) for word in rows.ids]
        table = cls(
            list(position),
            np.array(tidied, np.int32)[rows.members],
            np.repeat(np.arange(1, len(rows.lengths) + 1, dtype=np.int32), rows.lengths),
            np.arange(len(rows.members)) - np.repeat(np.cumsum(rows.lengths) - rows.lengths, rows.lengths),
            separator,
        )
        return table.without(table.cells == position.get("", -1))

    def without(self, unwanted: np.ndarray) -> "Table":
        """The table less the cells that the mask marks."""
        if not unwanted.any():
            return self
        kept = ~unwanted
        return Table(self.words, self.cells[kept], self.lines[kept], self.columns[kept], self.separator)

    @cached_property
    def uses(self) -> np.ndarray:
        """How many cells hold each word."""
        return np.bincount(self.cells, minlength=len(self.words))

    @cached_property
    def bounds(self) -> np.ndarray:
        """Row r has the cells from bounds[r] up to bounds[r + 1]."""
        return np.flatnonzero(np.diff(self.lines, prepend=0, append=0))

    @property
    def rows(self) -> int:
        return max(len(self.bounds) - 1, 0)

    def row(self, index: int) -> slice:
        return slice(self.bounds[index], self.bounds[index + 1])

    def text(self, cells: slice) -> list[str]:
        return [self.words[cell] for cell in self.cells[cells]]

    def quote(self, cell: int) -> str:
        """The line that holds this cell, for a message."""
        row = self.row(int(np.searchsorted(self.bounds, cell, side="right")) - 1)
        text = self.separator.join(self.text(row)[:40])
        return f"line {self.lines[cell]} ({text if len(text) <= 40 else text[:37] + '...'!r})"


def _without_comments(text: str) -> str:
    if not any(mark in text for mark in ("#", "%", "//", "sep=")):
        return text
    text = _COMMENT.sub("", text)
    return _TRAILING_COMMENT.sub(r"\1", text) if "#" in text or "//" in text else text


def _separator(lines: list[str]) -> str:
    """The separator that most lines use. A space stands for any run of spaces and tabs."""
    filled = list(filter(None, lines))
    sample = [_QUOTED.sub("q", line).strip(" ") for line in filled[:: 1 + len(filled) // _SAMPLED_LINES]]
    sample = [bare for line in sample if (bare := line.strip(_SEPARATORS))]
    votes = Counter(next((mark for mark in _SEPARATORS if mark in line), None) for line in sample)
    winner = max(_SEPARATORS, key=lambda mark: votes[mark])
    if winner == "\t" and sum(bool(re.fullmatch(r"[\d\s]+", line)) for line in sample) > len(sample) / 2:
        return " " if any(" " in line and line[0].isdigit() for line in sample) else "\t"
    return winner if votes[winner] else ","


def _rows(lines: list[str], separator: str) -> Iterator[list[str]]:
    """One row for each line, so that rows keep their line numbers."""
    for number, line in enumerate(lines, 1):
        if '"' not in line:
            yield line.split(None if separator == " " else separator)
            continue
        if separator == " ":
            line = line.replace("\t", " ")
        # A space after a closing quote is harmless, but the strict dialect rejects it.
        line = line if separator == " " else re.sub(rf'" +(?={re.escape(separator)}|$)(?<!^" )', '"', line)
        try:
            yield from islice(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True), 1)
        except csv.Error:
            raise InputError(
                f"line {number} has an unclosed or misplaced quote. Put each quoted id on one line, "
                "and double any quote inside it."
            ) from None
