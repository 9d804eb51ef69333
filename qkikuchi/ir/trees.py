"""How many key prefixes a table has, which is what a lookup pays for, from sizes alone."""

from math import comb, expm1, log1p

import numpy as np

from qkikuchi.ir.block import bits_for

_GRID = 4096  # values of an item that are counted one by one; beyond it, sums become integrals


def consecutive_prefixes(address_bits: int, rows: int) -> list[int]:
    """For the keys 0 to rows - 1, at each length from 0 up."""
    return [-(-rows >> shift) for shift in range(address_bits, -1, -1)]


def sorted_tuple_prefixes(size: int, count: int) -> list[int]:
    """For all sorted tuples from range(size), packed with the largest item highest."""
    bits = bits_for(size)
    prefixes = [1]
    for known in range(count):
        least = count - known - 1  # the next item leaves room for those below it
        # It lies below the lowest known item: each value of that one, and the ways to pick those above it.
        bounds = np.unique(
            np.linspace(least + 1, size - known, _GRID if known else 1).round().astype(np.int64)
        )
        bounds = bounds if known else np.array([size])
        ways = np.array([float(comb(size - 1 - int(bound), known - 1)) if known else 1.0 for bound in bounds])
        ways *= comb(size - least - 1, known) / ways.sum()
        for shift in reversed(range(bits)):
            prefixes.append(round(ways @ (((bounds - 1) >> shift) - (least >> shift) + 1)))
    return prefixes


def thinned(prefixes: list[int], density: float) -> list[int]:
    """The prefixes that remain, on average, when each key is kept with this probability."""
    if density >= 1:
        return prefixes
    return [max(round(count * -expm1(prefixes[-1] / count * log1p(-density))), 1) for count in prefixes]
