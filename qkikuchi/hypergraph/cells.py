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
    cells, examples = _group(list(_pieces(windows, starts, lengths)))
    words = _words(data, starts[examples], lengths[examples] + 1)
    return words, cells, np.cumsum(ends_line, dtype=np.int32) - ends_line + 1


def _words(data: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> list[str]:
    """The lengths include the byte that ends each word."""
    ends = np.cumsum(lengths)
    places = np.repeat(starts - ends + lengths, lengths)
    places += np.arange(len(places))
    joined = data[places]
    joined[ends - 1] = 0
    return joined[:-1].tobytes().decode().split(BREAK)


def _pieces(
    windows: np.ndarray, starts: np.ndarray, lengths: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The cells eight bytes at a time: which of them go on that far, and their bytes there as one integer."""
    longer = np.arange(len(starts))
    while len(longer):
        yield longer, windows[starts] & _MASKS[np.minimum(lengths, 8)]
        more = lengths > 8
        longer, starts, lengths = longer[more], starts[more] + 8, lengths[more] - 8


def _group(pieces: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """A number for each cell that equal cells share, and one cell for each number."""
    for attempt in count():
        keys = pieces[0][1].copy()
        for longer, piece in pieces[1:]:
            mixed = keys[longer] * np.uint64(_ODD_MULTIPLIER + 2 * attempt)
            keys[longer] = mixed ^ (mixed >> np.uint64(29)) ^ piece
        groups, examples = _group_keys(keys)
        if len(pieces) == 1 or _all_match(pieces, examples[groups]):  # else two words shared a key
            break
    return groups, examples


def _group_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Overwrites the keys. Sorting numbers is several times as fast as finding the order that sorts them."""
    keys *= np.uint64(_ODD_MULTIPLIER)  # a bijection, after which the high bits nearly tell keys apart
    low_bits = np.uint64(2 ** len(keys).bit_length() - 1)
    order = keys & ~low_bits
    order |= np.arange(len(keys), dtype=np.uint64)
    order.sort()
    order = np.bitwise_and(order, low_bits, out=order).view(np.int64)
    keys = keys[order]
    if (keys[1:] < keys[:-1]).any():
        finish = np.argsort(keys, kind="stable")  # quick on what is nearly sorted
        order, keys = order[finish], keys[finish]
    is_new = np.r_[True, keys[1:] != keys[:-1]]
    groups = np.empty(len(keys), np.int32)
    groups[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return groups, order[is_new]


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
