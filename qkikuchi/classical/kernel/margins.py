"""Vectors as the CPU kernel takes them: with a margin at each end, the first of which holds zeros."""

import numpy as np

from qkikuchi.classical.kernel.strips import STRIP


def margin_of(vertices: int) -> int:
    return vertices + STRIP


def with_margins(x: np.ndarray, margin: int) -> np.ndarray:
    """A copy, unless x came from `without_margins`, as each vector of Lanczos does."""
    size, whole = len(x) + 2 * margin, x.base
    if (
        isinstance(whole, np.ndarray)
        and whole.shape == (size,)
        and whole.flags.carray
        and whole[margin:-margin].__array_interface__ == x.__array_interface__
        and not np.count_nonzero(whole[:margin])
    ):
        return whole
    whole = np.empty(size, x.dtype)
    whole[:margin], whole[margin:-margin], whole[-margin:] = 0, x, 0
    return whole


def without_margins(whole: np.ndarray, margin: int) -> np.ndarray:
    whole[:margin] = 0
    return whole[margin:-margin]
