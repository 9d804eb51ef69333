"""A state of one Hamming weight from layers of Givens rotations between neighbours, with fitted angles.

Such rotations alone reach only free-fermion states. A CZ after each one in every third layer reaches the
rest, in under three two-qubit gates for each amplitude and with nothing to route.
"""

from functools import lru_cache
from math import ceil

import numpy as np
from scipy.optimize import least_squares

from qkikuchi.circuits.givens import Givens, movers, occupancy, rotate
from qkikuchi.ir.block import Op
from qkikuchi.ir.gates import CZ, X

_ANGLES_PER_AMPLITUDE = (1.05, 1.15, 1.3, 1.6)
_CZ_PERIOD = 3
_EVALUATIONS = 100
_EXACT = 1e-11


def fit_brickwork(qubits: int, weight: int, amplitudes: np.ndarray) -> list[Op] | None:
    """The shallowest network found that gives the amplitudes to within rounding, if any does."""
    rng = np.random.default_rng(0)  # only for starting points: every fit gives the same state
    for surplus in _ANGLES_PER_AMPLITUDE:
        layers = ceil(2 * surplus * len(amplitudes) / (qubits - 1))
        if steps := _fit(occupancy(qubits, weight), layers, amplitudes, rng):
            return steps
    return None


def _fit(occupied: np.ndarray, layers: int, wanted: np.ndarray, rng: np.random.Generator) -> list[Op] | None:
    qubits, weight = occupied.shape[1], int(occupied[0].sum())
    start = [(2 * one + 1) * qubits // (2 * weight) for one in range(weight)]  # evenly spread
    bricks = [
        (wire, (layer + 1) % _CZ_PERIOD == 0)
        for layer in range(layers)
        for wire in range(layer % 2, qubits - 1, 2)
    ]
    pairs = [movers(occupied, wire, wire + 1) for wire in range(qubits - 1)]

    @lru_cache(maxsize=1)
    def evolve(angles: tuple[float, ...]) -> np.ndarray:
        """The state in column 0, and then its derivative by each angle."""
        columns = np.zeros((len(occupied), 1 + len(angles)))
        columns[occupied[:, start].all(axis=1), 0] = 1
        for number, ((wire, with_cz), angle) in enumerate(zip(bricks, angles, strict=True), start=1):
            so_far = columns[:, :number]
            rotate(so_far, pairs[wire], angle)
            if with_cz:
                so_far[occupied[:, wire] & occupied[:, wire + 1]] *= -1
            before, after = pairs[wire]
            columns[before, number], columns[after, number] = -columns[after, 0], columns[before, 0]
        return columns

    fit = least_squares(
        lambda angles: evolve(tuple(angles))[:, 0] - wanted,
        rng.uniform(-np.pi, np.pi, len(bricks)),
        lambda angles: evolve(tuple(angles))[:, 1:],
        gtol=1e-14,
        max_nfev=_EVALUATIONS,
    )
    if np.linalg.norm(fit.fun) > _EXACT:
        return None
    steps = [X(wire) for wire in start]
    for (wire, with_cz), angle in zip(bricks, fit.x.tolist(), strict=True):
        steps += [Givens(angle)(wire, wire + 1), *[CZ(wire, wire + 1)] * with_cz]
    return steps
