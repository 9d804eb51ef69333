"""The tensor's table, arranged so that a circuit can step from half an edge to its other half."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from qkikuchi.circuits.rotations import angle_codes
from qkikuchi.errors import TooLarge
from qkikuchi.ir.block import bits_for
from qkikuchi.ir.table import WORD, Table, pack


@dataclass(frozen=True)
class Neighbours:
    """A row for each entry M[P, Q], at the address (slot of Q in P's row, P).

    The row holds that address XOR the address of M[Q, P], so the two rows are equal: one lookup
    makes the step and the next erases it, and no more slots are needed than the fullest row has entries.
    Its second column is the entry's size as an angle, and its third the entry's sign.
    """

    table: Table
    slots: int
    angle_bits: int  # 0 where all entries have one size
    signed: bool
    largest: float


def neighbours(vertices: int, edges: np.ndarray, values: np.ndarray, angle_bits: int) -> Neighbours:
    order, bits = edges.shape[1], bits_for(vertices)
    halves = np.stack([pack(edges[:, chosen], bits) for chosen in combinations(range(order), order // 2)])
    slots = _occurrence(halves.ravel()).reshape(halves.shape)
    count = int(slots.max(initial=0)) + 1
    address_bits = bits_for(count) + order // 2 * bits
    if address_bits > WORD:
        raise TooLarge(
            f"Half an edge of order {order} on {vertices:,} vertices needs a {address_bits}-bit address, "
            f"and the limit is {WORD}. Try a lower order, or --backend classical."
        )
    addresses = slots | halves << bits_for(count)
    steps = addresses ^ addresses[::-1]  # combinations() lists complements in reverse order

    sizes, largest = np.abs(values), float(np.abs(values).max(initial=0))
    angle_bits = angle_bits if (sizes < largest).any() else 0
    codes = angle_codes(2 * np.arccos(sizes / largest), angle_bits)
    rows = np.stack(np.broadcast_arrays(steps, codes, values < 0), axis=-1).reshape(-1, 3)
    table = Table.of(address_bits, rows, addresses.ravel())
    return Neighbours(table, count, angle_bits, bool((values < 0).any()), largest)


def _occurrence(keys: np.ndarray) -> np.ndarray:
    """How many equal keys come before each one."""
    order = np.argsort(keys, kind="stable")
    earlier = np.empty_like(keys)
    earlier[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return earlier
