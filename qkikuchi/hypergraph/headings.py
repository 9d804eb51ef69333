"""Tell the edges of a table from what people put around them: titles, a header, row numbers."""

import re

import numpy as np

from qkikuchi.errors import InputError
from qkikuchi.hypergraph.table import Table

_MOST_HEADING_ROWS = 20
_ROWS_TO_JUDGE = 8  # with fewer, ids that appear once are no surprise
_MEMBER_COLUMN = re.compile(
    r"(?:[a-z]|id|(?:vertex|vertices|node|member|author|person|actor|name|item|gene|user|participant|student|"
    r"col|column|field|var|source|target|src|dst|from|to|head|tail|first|second|third|fourth|unnamed:)s?)"
    r"(?:[ _.-]?(?:id|name))?(?:[ _.-]?\d+|[ _.-][a-z])?",
    re.IGNORECASE,
)
_OTHER_COLUMN = re.compile(
    r"(?:(?:hyper)?edge|weight|count|time|timestamp|date|year|size|label|type|index|row|group|score|value|"
    r"note|comment)s?(?:[ _.-]?(?:id|name|weight))?",
    re.IGNORECASE,
)


def without_headings(table: Table, numeric: np.ndarray) -> tuple[Table, list[str]]:
    """The table's edges, with a note for each thing skipped. `numeric` marks the words that are numbers."""
    notes: list[str] = []
    numbered = numeric[table.cells].mean() > 0.5
    for _ in range(_MOST_HEADING_ROWS):
        if table.rows < 2:
            break
        if _is_header(table, numeric):
            notes.append(f"Skipped {table.quote(0)} as a header.")
            return _below_header(table, notes), notes
        if not _is_title(table, numeric, numbered):
            _refuse_if_doubtful(table, numeric)
            break
        _refuse_other_columns(table)
        notes.append(f"Skipped {table.quote(0)} as a title or header.")
        table = table.without(table.lines == table.lines[0])
    return table, notes


def _copies_of_first_row(table: Table) -> np.ndarray:
    """The cells of every row that equals the first, as when files are joined end to end."""
    first = table.cells[table.row(0)]
    starts = table.bounds[:-1][np.diff(table.bounds) == len(first)]
    candidates = starts[table.cells[starts] == first[0], None] + np.arange(len(first))
    copies = np.zeros(len(table.cells), bool)
    copies[candidates[(table.cells[candidates] == first).all(axis=1)]] = True
    return copies


def _strangers(table: Table) -> np.ndarray:
    """Which of the first row's words appear in no other row."""
    elsewhere = np.bincount(table.cells[~_copies_of_first_row(table)], minlength=len(table.words))
    return elsewhere[table.cells[table.row(0)]] == 0


def _is_header(table: Table, numeric: np.ndarray) -> bool:
    words = table.text(table.row(0))
    if table.columns[0] == 1 and _has_row_numbers(table):  # pandas and R leave the corner empty
        return True
    if not all(_MEMBER_COLUMN.fullmatch(word) or _OTHER_COLUMN.fullmatch(word) for word in words):
        return False
    if numeric[table.cells[~_copies_of_first_row(table)]].all():
        return not _copies_of_first_row(table).all()
    # In "v1,v2 / v3,v4" the first row is spelled like the others, so it is an edge.
    alike = all(_MEMBER_COLUMN.fullmatch(word) for word in table.text(table.row(table.rows - 1)))
    return _strangers(table).all() and not alike


def _has_row_numbers(table: Table) -> bool:
    numbers = [table.words[cell] for cell in table.cells[table.columns == 0]]
    expected = table.rows - 1
    return any(numbers == list(map(str, range(first, first + expected))) for first in (0, 1))


def _below_header(table: Table, notes: list[str]) -> Table:
    unwanted = _copies_of_first_row(table)
    corner = table.words[table.cells[0]].lower() if table.columns[0] == 0 else ""
    below = table.without(unwanted)
    if corner in ("", "id", "index", "row") and _has_row_numbers(_with_empty_corner(table)):
        notes.append("Skipped the first column, which numbers the rows.")
        _refuse_other_columns(_with_empty_corner(table))
        return below.without(below.columns == 0)
    _refuse_other_columns(table)
    return below


def _with_empty_corner(table: Table) -> Table:
    return table.without((table.lines == table.lines[0]) & (table.columns == 0))


def _refuse_other_columns(table: Table) -> None:
    words = table.text(table.row(0))
    if len(words) < 2 or len(words) != np.diff(table.bounds[1:]).max():
        return
    if table.separator == " " and not any(map(_MEMBER_COLUMN.fullmatch, words)):
        return  # a sentence
    for word in filter(_OTHER_COLUMN.fullmatch, words):
        raise InputError(
            f"{table.quote(0)} names a column {word!r}, which does not hold vertices. "
            "Save one edge a line, with only its vertex ids."
        )


def _is_title(table: Table, numeric: np.ndarray, numbered: bool) -> bool:
    """Whether the first row has words found in no other row, and lacks the form of the rows below."""
    first = table.cells[table.row(0)]
    words = ~numeric[first]
    if not words.any() or not _strangers(table)[words].all():
        return False
    if len(first) == 1 or table.words[first[0]].endswith(":"):
        return True
    heading = table.bounds[min(_MOST_HEADING_ROWS, table.rows // 2 + 1, table.rows - 1)]
    return (
        (numbered or table.rows == 2) and words.mean() >= 0.5 and numeric[table.cells[heading:]].mean() > 0.9
    )


def _refuse_if_doubtful(table: Table, numeric: np.ndarray) -> None:
    """Stop at a first row that stands apart from the others, but could still be an edge."""
    if table.rows < _ROWS_TO_JUDGE:
        return
    strangers = _strangers(table)
    below = table.uses[table.cells[table.bounds[1] :]]
    if numeric[table.cells[table.row(0)]].all():
        width = int(table.columns.max()) + 1
        pandas_header = table.text(table.row(0)) == list(map(str, range(width))) and table.separator != " "
        doubtful = pandas_header and strangers[0] and (below > 1).all()
    else:
        doubtful = strangers.all() and (below > 1).mean() > 0.75
    if doubtful:
        raise InputError(
            f"{table.quote(0)} could be a header or an edge. "
            "If it is a header, put # before it. If it is an edge, move it further down."
        )
