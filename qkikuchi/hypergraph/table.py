"""Delimited text as rows of cells, without its comments, blank lines, quotes and padding."""

import csv
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from qkikuchi.errors import InputError
from qkikuchi.hypergraph.capacity import require_capacity
from qkikuchi.hypergraph.cells import BREAK, split_cells

SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|DIV/0!|(?:REF|VALUE|NUM|NULL|SPILL|CALC)!)")

_SEPARATORS = "\t;,| "  # the earlier wins on a line with several, as in "Smith, J; Doe, A"
_SAMPLED_LINES = 5000
_QUOTED = re.compile(r'"[^"]*"')
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_COMMENT_MARKS = ("#", "%", "//", "```", "sep=")
_COMMENT = re.compile(rf'\s*(?!{SPREADSHEET_ERROR.pattern})(?:#|%|//|```|"# |sep=.$)')
_TRAILING_COMMENT = re.compile(r'("[^"]*")|\s(?:#|//)(?:\s.*)?$')
_HASHTAG = re.compile(r"\s*#\w")


@dataclass(frozen=True, eq=False)
class Table:
    """The cells that are not empty, in reading order. Equal cells share one entry of `words`."""

    words: list[str]  # each one is used
    cells: np.ndarray  # each cell's position in words
    lines: np.ndarray  # each cell's line, from 1
    columns: np.ndarray  # each cell's column, from 0
    separator: str

    @classmethod
    def parse(cls, text: str) -> "Table":
        require_capacity(edges=text.count("\n"))
        lines = text.split("\n")
        if any(mark in text for mark in _COMMENT_MARKS):
            lines = _without_comments(lines)
        separator = _separator(lines)
        words, cells, numbers = split_cells(_with_breaks(lines, separator))
        if (tidied := list(map(str.strip if text.isascii() else tidy, words))) != words:
            position: dict[str, int] = {}
            cells = np.array([position.setdefault(word, len(position)) for word in tidied], np.int32)[cells]
            words = list(position)
        table = cls(words, cells, numbers, _places_in_line(numbers), separator)
        if "" in words:
            table = table.without(cells == words.index(""))
        return replace(table, columns=_places_in_line(table.lines)) if separator == " " else table

    def without(self, unwanted: np.ndarray) -> "Table":
        """The table less the cells that the mask marks."""
        if not unwanted.any():
            return self
        kept = ~unwanted
        cells, used = self.cells[kept], np.zeros(len(self.words), bool)
        used[cells] = True
        words = list(compress(self.words, used.tolist()))
        cells = (np.cumsum(used, dtype=np.int32) - 1)[cells]
        return Table(words, cells, self.lines[kept], self.columns[kept], self.separator)

    @cached_property
    def uses(self) -> np.ndarray:
        """How many cells hold each word."""
        return np.bincount(self.cells, minlength=len(self.words))

    @cached_property
    def numeric(self) -> np.ndarray:
        """Which words are numbers."""
        return np.array([word.isdecimal() or bool(_NUMBER.fullmatch(word)) for word in self.words], bool)

    @cached_property
    def bounds(self) -> np.ndarray:
        """Row r has the cells from bounds[r] up to bounds[r + 1]."""
        return np.flatnonzero(np.r_[_starts_line(self.lines), len(self.lines) > 0])

    @property
    def rows(self) -> int:
        return max(len(self.bounds) - 1, 0)

    @property
    def width(self) -> int:
        return int(self.columns.max(initial=-1)) + 1

    def row(self, index: int) -> slice:
        return slice(self.bounds[index], self.bounds[index + 1])

    def text(self, cells: slice) -> list[str]:
        return [self.words[cell] for cell in self.cells[cells]]

    def by_column(self, index: int) -> dict[int, str]:
        """The words of one row."""
        return dict(zip(self.columns[self.row(index)].tolist(), self.text(self.row(index)), strict=True))

    def counts_rows(self, start: int = 0) -> bool:
        """Whether the first column counts the rows from this one on, from 0 or 1."""
        below = slice(self.bounds[start], None)
        column = self.cells[below][self.columns[below] == 0]
        if np.bincount(column).max(initial=0) != 1:
            return False
        numbers = [self.words[cell] for cell in column]
        return any(numbers == list(map(str, range(first, first + self.rows - start))) for first in (0, 1))

    def quote(self, cell: int) -> str:
        """The line that holds this cell, for a message."""
        row = self.row(int(np.searchsorted(self.bounds, cell, side="right")) - 1)
        text = self.separator.join(self.text(row)[:40])
        return f"line {self.lines[cell]} ({text if len(text) <= 40 else text[:37] + '...'!r})"


def tidy(word: str) -> str:
    """One spelling for words that print the same."""
    if word.isascii():
        return word.strip()
    word = word.replace("\xa0", " ").strip().strip("\ufeff\u200b")
    return unicodedata.normalize("NFKC" if word.isdecimal() else "NFC", word)  # full-width digits


def _without_comments(lines: list[str]) -> list[str]:
    marked = [i for i, line in enumerate(lines) if "#" in line or "/" in line or line.lstrip()[:1] in "%`s"]
    kept = lines.copy()
    for i in marked:
        kept[i] = "" if _COMMENT.match(lines[i]) else _TRAILING_COMMENT.sub(r"\1", lines[i])
    tagged = next((i for i in marked if _HASHTAG.match(lines[i]) and not kept[i]), None)
    if tagged is not None and any(_has_bare_hashtag(kept[i]) for i in marked):
        raise InputError(
            f"line {tagged + 1} could be a comment or an edge, as other lines have ids that start with #. "
            "Put such ids in double quotes, and a space after the # of a comment."
        )
    return kept


def _has_bare_hashtag(line: str) -> bool:
    return bool(re.search(r"[\s,;|]#\w", SPREADSHEET_ERROR.sub("", _QUOTED.sub("", line))))


def _separator(lines: list[str]) -> str:
    """The separator that most lines use. A space stands for any run of spaces and tabs."""
    filled = list(filter(None, lines))
    sample = [
        _QUOTED.sub("q", line).strip(_SEPARATORS) for line in filled[:: 1 + len(filled) // _SAMPLED_LINES]
    ]
    votes = Counter(next((mark for mark in _SEPARATORS if mark in line), None) for line in sample)
    winner = max(_SEPARATORS, key=lambda mark: votes[mark])
    spaced_numbers = any(re.fullmatch(r"[\d\t]*\d \s*\d[\d\s]*", line) for line in sample)
    if winner == "\t" and spaced_numbers:
        return " "
    return winner if votes[winner] else ","


def _with_breaks(lines: list[str], separator: str) -> str:
    """The text without its quotes, and with BREAK between cells."""

    def unquoted(text: str) -> str:
        for mark in " \t\xa0" if separator == " " else separator:
            text = text.replace(mark, BREAK)
        return text

    if '"' not in (text := "\n".join(lines)):
        return unquoted(text)
    return "\n".join(
        BREAK.join(_quoted_row(line, separator, number)) if '"' in line else unquoted(line)
        for number, line in enumerate(lines, 1)
    )


def _places_in_line(lines: np.ndarray) -> np.ndarray:
    places = np.arange(len(lines), dtype=np.int32)
    return places - np.maximum.accumulate(places * _starts_line(lines))


def _starts_line(lines: np.ndarray) -> np.ndarray:
    return np.r_[lines[:1] > 0, lines[1:] != lines[:-1]]


def _quoted_row(line: str, separator: str, number: int) -> list[str]:
    if line.count('"') % 2 == 0:
        line = line.replace("\t", " ") if separator == " " else line
        try:
            return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"line {number} cannot be read ({error}). Shorten its ids.") from None
    raise InputError(
        f"line {number} has an unclosed quote. Put each id on one line, and double any quote inside it."
    )
