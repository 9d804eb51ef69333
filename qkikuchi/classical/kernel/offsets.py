"""Where R+P lies in a vector, without a table over all (R, P).

For a rest R and a half P = {p_0 < p_1 < ...}, the colex rank of R+P is a sum with one term for each p_j.
A tile therefore needs only p/2 * n offsets a lane.
"""

import numpy as np

ABSENT = -(2**56)
"""The offset of a vertex of R. Any sum that includes it is negative."""


def write_offsets(offsets: np.ndarray, lane: int, rest: int, rest_size: int, binomials: np.ndarray) -> None:
    """Set offsets[j * n + v, lane] to the term for p_j = v, where R has colex rank `rest`.

    CuPy compiles this for the GPU, so it keeps to the Python that CuPy accepts.
    """
    n = binomials.shape[1] - 1
    for j in range(binomials.shape[0] - 1 - rest_size):
        remainder = rest
        shift = rest * (j == 0)  # the first term carries the rank of R itself
        vertex = n - 1
        for below in range(rest_size, -1, -1):  # scan down, with this many vertices of R still to come
            while vertex >= 0 and binomials[below, vertex] > remainder:
                offsets[j * n + vertex, lane] = shift + binomials[below + j + 1, vertex]
                vertex -= 1
            if vertex < 0:
                break
            # This vertex is in R, and every p_j below it moves it up one place.
            offsets[j * n + vertex, lane] = ABSENT
            remainder -= binomials[below, vertex]
            shift += binomials[below + j + 1, vertex] - binomials[below + j, vertex]
            vertex -= 1
