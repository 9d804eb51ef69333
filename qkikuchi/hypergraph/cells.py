"""Find the cells of a text and its distinct words, without a Python object for each cell."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from qkikuchi.errors import TooLarge
from qkikuchi.hypergraph import capacity
from qkikuchi.limits import require_memory

BREAK = "\0"  # between the cells of a line; no text file holds it

_BYTES_PER_CELL = 90
_MASKS = np.array([2 ** (8 * length) - 1 for length in range(9)], np.uint64)
_ODD_MULTIPLIER = 0x9E3779B97F4A7C15


def split_cells(text: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct words and, for every cell, its position among them and its line, from 1."""
    cell_count = text.count(BREAK) + text.count("\n")
    require_memory(cell_count * _BYTES_PER_CELL, "Reading its cells", "Try a part of the file.")
    padded = f"{text}\n{BREAK * 8}".encode()
    data = np.frombuffer(padded, np.uint8)[:-8]
    ends = np.flatnonzero((data == 0) | (data == ord("\n")))
    starts = np.concatenate([[0], ends[:-1] + 1])
    lengths = ends - starts
    ends_line = data[ends] != 0
    if lengths.max() > capacity.MAX_CELL_BYTES:
        raise TooLarge(
            f"line {ends_line[: lengths.argmax()].sum() + 1} has a cell past the limit of "
            f"{capacity.MAX_CELL_BYTES:,} bytes. Check its separators."
        )
    windows = np.ndarray(len(data), "<u8", padded, strides=(1,))  # the eight bytes from each place on
    cells, examples = _group(list(_pieces(windows, starts, lengths)), len(starts))
    spans = zip(starts[examples].tolist(), ends[examples].tolist(), strict=True)
    words = b"\n".join([padded[start:end] for start, end in spans]).decode().split("\n")
    return words, cells, np.cumsum(ends_line, dtype=np.int32) - ends_line + 1


def _pieces(
    windows: np.ndarray, starts: np.ndarray, lengths: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The cells eight bytes at a time: which of them go on that far, and their bytes there as one integer."""
    longer = np.arange(len(starts))
    while len(longer):
        yield longer, windows[starts] & _MASKS[np.minimum(lengths, 8)]
        more = lengths > 8
        longer, starts, lengths = longer[more], starts[more] + 8, lengths[more] - 8


def _group(pieces: list[tuple[np.ndarray, np.ndarray]], total: int) -> tuple[np.ndarray, np.ndarray]:
    """A number for each cell that equal cells share, and one cell for each number."""
    for attempt in count():
        keys = np.zeros(total, np.uint64)
        for longer, piece in pieces:
            mixed = keys[longer] * np.uint64(_ODD_MULTIPLIER + 2 * attempt)
            keys[longer] = mixed ^ (mixed >> np.uint64(29)) ^ piece
        distinct, groups = np.unique(keys, return_inverse=True)
        examples = np.empty(len(distinct), np.int64)
        examples[groups] = np.arange(total)
        if len(pieces) == 1 or _all_match(pieces, examples[groups]):  # else two words shared a key
            break
    return groups.astype(np.int32), examples


def _all_match(pieces: list[tuple[np.ndarray, np.ndarray]], example: np.ndarray) -> bool:
    """Whether every cell equals its example. With equal keys, equal later pieces imply an equal first one."""
    values = np.zeros(len(example), np.uint64)
    reached = np.zeros(len(example), np.int32)
    for longer, piece in pieces[1:]:
        values[longer] = piece
        reached[longer] += 1
        if not np.array_equal(values[example[longer]], piece):
            return False
    return np.array_equal(reached[example], reached)
