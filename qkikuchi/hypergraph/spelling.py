"""From a table's words to vertex ids, stopping at any word that is more likely a slip than an id."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

import numpy as np

from qkikuchi.errors import InputError
from qkikuchi.hypergraph.hypergraph import counted
from qkikuchi.hypergraph.table import SPREADSHEET_ERROR, Table

_MOST_DIGITS = 100
_MOST_EXACT_DIGITS = 6  # a spreadsheet shows 123456789012 as 1.23457E+11
_INTEGER = re.compile(rf"0|-?[1-9][0-9]{{0,{_MOST_DIGITS}}}")
# Data frames write 3.0 in a padded column, and numpy.savetxt writes 3.000e+00.
_DECIMAL = re.compile(rf"[-+]?(?:{_INTEGER.pattern})(?:,00?|(?:\.[0-9]+)?(?:[eE][-+][0-9]{{1,2}})?)")
_RUN_OF_NUMBERS = re.compile(r"[0-9]+(?:[\s,;|]+[0-9]+)+[\s,;|]*")
_PART_OF_A_LIST = re.compile(r"[\[({][^\])}]*|[^\[({]*[\])}]|[\[({].*,.*[\])}]|\{\}")
_MISSING = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "-"}


def as_ids(words: list[str]) -> list[Any]:
    """Integers, if that is how every word is spelled. Otherwise the words, so that 007 keeps its zeros."""
    return list(map(int, words)) if all(map(_INTEGER.fullmatch, words)) else words


def without_missing_values(table: Table) -> tuple[Table, list[str]]:
    """Drop words such as NA where they only ever pad the end of a row."""
    if _MISSING.isdisjoint(table.words):
        return table, []
    missing = np.array([word in _MISSING for word in table.words])[table.cells]
    inside_a_row = missing[:-1] & ~missing[1:] & (np.diff(table.lines) == 0)
    if missing.all() or inside_a_row.any():
        return table, []
    example = table.words[table.cells[missing.argmax()]]
    return table.without(missing), [f"Took {counted(missing.sum(), 'cell')} such as {example!r} as padding."]


def vertex_ids(table: Table) -> tuple[list[Any], list[str]]:
    """The id that each word stands for, and a note on any that look alike."""
    ids = as_ids(table.words)
    if ids is not table.words:
        return ids, []
    _refuse_extra_column(table)
    numbers = [_whole_number(word) for word in table.words]
    if None not in numbers:
        return numbers, []
    _refuse_strays(table, np.array([number is None for number in numbers]))
    return table.words, _look_alikes(table.words)


def _whole_number(word: str) -> int | None:
    if not _DECIMAL.fullmatch(word):
        return None
    value = Decimal(word.replace(",", "."))
    rounded_off = int(value.as_tuple().exponent) > 0 and value.adjusted() >= _MOST_EXACT_DIGITS
    return int(value) if value == int(value) and not rounded_off else None


def _refuse_extra_column(table: Table) -> None:
    """Stop at a last column that is always filled, and always with another kind of word than the rest."""
    widths = np.diff(table.bounds)
    if widths.min() < max(widths.max(), 3) or table.rows < 2:
        return
    fractional = table.numeric & np.array(["." in word for word in table.words])
    for kind in (table.numeric, ~table.numeric, fractional):
        marked = kind[table.cells].reshape(table.rows, -1)
        if marked[:, -1].all() and not marked[:, :-1].any():
            raise InputError(
                f"{table.quote(0)} and those below seem to end in a weight or label. Keep only vertex ids."
            )


def _refuse_strays(table: Table, not_whole: np.ndarray) -> None:
    share_of_numbers = table.numeric[table.cells].mean()
    mostly_whole = not_whole[table.cells].mean() <= 0.5
    for position in np.flatnonzero(not_whole):
        word = table.words[position]
        if word.isdecimal():
            continue
        if _RUN_OF_NUMBERS.fullmatch(word):
            fault = "which looks like several ids. Use one separator throughout, and no other column"
        elif _PART_OF_A_LIST.fullmatch(word):
            fault = "which looks like part of a list. Remove the brackets"
        elif SPREADSHEET_ERROR.fullmatch(word) or (word in _MISSING and mostly_whole):
            fault = "which looks like a missing value. Fill it in or remove it"
        elif table.numeric[position] and mostly_whole:
            fault = (
                "which looks like a weight or a rounded id. Keep only the vertex ids, with all their digits"
            )
        elif share_of_numbers > 0.9 and not table.numeric[position] and table.uses[position] == 1:
            fault = "where other ids are numbers. Correct it, or put # before a line that is not an edge"
        else:
            continue
        cell = int((table.cells == position).argmax())
        raise InputError(f"{table.quote(cell)} has {word[:40]!r}, {fault}.")


def _look_alikes(words: list[str]) -> list[str]:
    first_spelling: dict[str, str] = {}
    for word in sorted(words):
        bare = unicodedata.normalize("NFKC", word).casefold().rstrip(".").lstrip("0")
        if (other := first_spelling.setdefault(bare, word)) != word:
            return [f"The ids {other!r} and {word!r} look alike, but were kept as two vertices."]
    return []
