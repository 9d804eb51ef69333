"""Edge lists: one edge a line, as vertex ids with a comma, semicolon, space or tab between them."""

import re
from typing import Any

import numpy as np

from qkikuchi.errors import InputError
from qkikuchi.hypergraph.files import FilePath, atomic_write, read_text
from qkikuchi.hypergraph.headings import without_headings
from qkikuchi.hypergraph.hypergraph import Hypergraph, Incidences, counted
from qkikuchi.hypergraph.table import Table

_DECLARATION = "# vertex ids:"
_EXAMPLE = "Write one edge a line, such as 1,2,3,4."
_ROWS_PER_WRITE = 100_000

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_WHOLE_NUMBER = re.compile(r"([-+]?[0-9]{1,100})(?:[.,]0+)?")  # data frames write 3.0 in a padded column
_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_RUN_OF_NUMBERS = re.compile(r"[0-9]+(?:[\s,;|]+[0-9]+)+[\s,;|]*")
_BRACKETED = re.compile(r"[\[({].*(?<![\])}])|[^\[({]*[\])}]|[\[({].*[,\s].*[\])}]")
_MISSING = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "-"}


def read_edge_list(path: FilePath) -> Hypergraph:
    """The hypergraph in an edge list. Where the file could be read two ways, the error names the line."""
    text = read_text(path)
    try:
        if text.startswith(_DECLARATION):
            return _read_declared(text)
        return _read_plain(text)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def write_edge_list(hypergraph: Hypergraph, path: FilePath) -> None:
    """Write comma-separated edges below a comment that lists every vertex, so isolated ones are kept."""
    spellings = np.array([_spelling(vertex) for vertex in hypergraph.vertices], object)
    if len(set(spellings)) < len(spellings):
        raise InputError("Two vertex ids are spelled the same, as 1 and '1' are. Rename one of them.")
    with atomic_write(path) as stream:
        stream.write(f"{_DECLARATION} {','.join(spellings)}\n")
        for size, edges in hypergraph.sizes.items():
            for start in range(0, edges, _ROWS_PER_WRITE):
                rows = spellings[hypergraph.edges_of(size)[start : start + _ROWS_PER_WRITE]]
                stream.write((",".join(["%s"] * size) + "\n") * len(rows) % tuple(rows.ravel()))


def _spelling(vertex: Any) -> str:
    text = str(vertex)
    if not (text and text.isprintable() and text == text.strip()):
        raise InputError(f"The vertex id {vertex!r} cannot be written on one line as it is. Rename it.")
    return text if re.fullmatch(r"[\w.-]+", text) else '"' + text.replace('"', '""') + '"'


def _read_declared(text: str) -> Hypergraph:
    """With every id declared on the first line, no row or cell is in doubt."""
    declaration, newline, rest = text.removeprefix(_DECLARATION).partition("\n")
    declared = Table.parse(declaration, comments=False)
    words = declared.text(slice(None))
    table = Table.parse(newline + rest, comments=not any(word.startswith("#") for word in words))
    ids = dict(zip(words, map(int, words) if all(map(_INTEGER.fullmatch, words)) else words, strict=True))
    return Hypergraph(_incidences(table, [ids.get(word, word) for word in table.words]), ids.values())


def _read_plain(text: str) -> Hypergraph:
    table = Table.parse(text)
    if not table.rows:
        raise InputError(f"the file has no edges. {_EXAMPLE}")
    numeric = np.array([word.isdecimal() or bool(_NUMBER.fullmatch(word)) for word in table.words])
    table, notes = _without_missing_values(table)
    table, skipped = without_headings(table, numeric)
    hypergraph = Hypergraph(_incidences(table, _ids(table, numeric)), notes=skipped + notes)
    if max(hypergraph.sizes, default=0) < 2:
        raise InputError(f"no line has two vertex ids. {_EXAMPLE}")
    if hypergraph.vertices == (0, 1) and table.columns.max() > 1:
        raise InputError(f"every id is 0 or 1, as in an incidence matrix. {_EXAMPLE}")
    return hypergraph


def _without_missing_values(table: Table) -> tuple[Table, list[str]]:
    """Drop words such as NA where they only ever pad the end of a row."""
    missing = np.array([word in _MISSING for word in table.words])[table.cells]
    inside_a_row = missing[:-1] & ~missing[1:] & (np.diff(table.lines) == 0)
    if not missing.any() or missing.all() or inside_a_row.any():
        return table, []
    example = table.words[table.cells[missing.argmax()]]
    return table.without(missing), [f"Took {counted(missing.sum(), 'cell')} such as {example!r} as padding."]


def _ids(table: Table, numeric: np.ndarray) -> list[Any]:
    """The id that each word stands for: integers if they all are, else the words as they are spelled."""
    used = np.flatnonzero(table.uses).tolist()
    ids: list[Any] = list(table.words)
    whole = [_WHOLE_NUMBER.fullmatch(word) for word in table.words]
    odd = [position for position in used if not whole[position]]
    if odd:
        _refuse_strays(table, odd, numeric)
        return ids
    for position, match in enumerate(whole):
        ids[position] = int(match[1]) if match else None
    return ids


def _refuse_strays(table: Table, odd: list[int], numeric: np.ndarray) -> None:
    """Stop at a word that is more likely a slip than an id. `odd` lists those that are not whole numbers."""
    share_of_numbers = numeric[table.cells].mean()
    mostly_whole = table.uses[odd].sum() <= len(table.cells) / 2
    for position in odd:
        word = table.words[position]
        if _RUN_OF_NUMBERS.fullmatch(word):
            fault = "which looks like several ids. Use one separator throughout, and no other column"
        elif _BRACKETED.fullmatch(word):
            fault = "which looks like part of a list. Remove the brackets"
        elif word in _MISSING and mostly_whole:
            fault = "which looks like a missing value. Fill it in or remove it"
        elif numeric[position] and (mostly_whole or share_of_numbers < 1):
            fault = "which looks like a weight. Keep only the vertex ids"
        elif share_of_numbers > 0.9 and table.uses[position] == 1:
            fault = "where other ids are numbers. Correct it, or put # before a line that is not an edge"
        else:
            continue
        raise InputError(
            f"{table.quote(int((table.cells == position).argmax()))} has {word[:40]!r}, {fault}."
        )


def _incidences(table: Table, ids: list[Any]) -> Incidences:
    used = table.uses > 0
    members = (np.cumsum(used) - 1)[table.cells]
    return Incidences([ids[position] for position in np.flatnonzero(used)], members, np.diff(table.bounds))
