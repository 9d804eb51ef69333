"""One Lanczos recurrence, and the three things read from it: top eigenvalue, eigenvector, spectral measure.

The basis is neither kept nor reorthogonalised, so memory is three vectors. Rounding then repeats converged
Ritz values, which changes neither the largest of them nor the Gauss quadrature.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import sqrt

import numpy as np
from scipy.linalg import eigh_tridiagonal
from scipy.sparse.linalg import LinearOperator

from qkikuchi.errors import InputError

DEFAULT_TOLERANCE = 1e-5
_ROUNDING = 16  # in units of eps * |K|: a residual below this is noise
_STEPS_PER_MEASURE = 8


@dataclass(frozen=True)
class Eigenvalue:
    value: float
    error: float  # the residual norm: an eigenvalue lies this close, and usually far closer
    products: int


@dataclass(frozen=True, eq=False)
class SpectralMeasure:
    """A Gauss quadrature: it shares its first 2 * steps moments with the start vector's spectral measure."""

    nodes: np.ndarray = field(repr=False)
    weights: np.ndarray = field(repr=False)
    steps: int


def top_eigenvalue(
    operator: LinearOperator, rng: np.random.Generator, tolerance: float = DEFAULT_TOLERANCE
) -> Eigenvalue:
    """The largest algebraic eigenvalue, to a residual of `tolerance` times the operator's norm."""
    return _converge(operator, _draw_seed(rng), tolerance)[0]


def top_eigenvector(
    operator: LinearOperator, rng: np.random.Generator, tolerance: float = DEFAULT_TOLERANCE
) -> tuple[float, np.ndarray]:
    """The largest eigenvalue and a unit eigenvector. The recurrence runs twice, to save keeping its basis."""
    seed = _draw_seed(rng)
    top, coefficients = _converge(operator, seed, tolerance)
    vector = np.zeros(operator.shape[0], operator.dtype)
    replay = _recurrence(operator, _random_start(operator, seed))
    for coefficient, (basis_vector, _) in zip(coefficients.tolist(), replay, strict=False):
        vector += coefficient * basis_vector
    return top.value, vector / np.linalg.norm(vector)


def spectral_measures(operator: LinearOperator, start: np.ndarray) -> Iterator[SpectralMeasure]:
    """Ever finer quadratures of the spectral measure of `start`. They end only if one is exact."""
    for _, projection in _recurrence(operator, np.array(start, operator.dtype)):
        steps = len(projection.diagonal)
        if projection.exact or steps % _STEPS_PER_MEASURE == 0:
            nodes, vectors = eigh_tridiagonal(projection.diagonal, projection.couplings[:-1])
            yield SpectralMeasure(nodes, vectors[0] ** 2, steps)


@dataclass
class _Projection:
    """The operator in the Lanczos basis, where it is tridiagonal. The last coupling leads out of the basis."""

    noise: float
    diagonal: list[float] = field(default_factory=list)
    couplings: list[float] = field(default_factory=list)
    norm: float = 0.0  # within a factor of three of the matrix's

    def extend(self, diagonal: float, coupling: float) -> None:
        self.diagonal.append(diagonal)
        self.couplings.append(coupling)
        self.norm = max(self.norm, abs(diagonal), coupling)

    @property
    def exact(self) -> bool:
        return self.couplings[-1] <= self.noise * self.norm

    def top_pair(self) -> tuple[float, np.ndarray]:
        last = len(self.diagonal) - 1
        values, vectors = eigh_tridiagonal(
            self.diagonal, self.couplings[:-1], select="i", select_range=(last, last)
        )
        return float(values[0]), vectors[:, 0]


def _recurrence(operator: LinearOperator, vector: np.ndarray) -> Iterator[tuple[np.ndarray, _Projection]]:
    """Each basis vector in turn, with the projection so far. Overwrites `vector`, which is the first."""
    length = sqrt(float(vector @ vector))
    if not length > 0:
        raise InputError("The start vector is zero, so it has no spectral measure. Try a nonzero one.")
    projection = _Projection(noise=_ROUNDING * float(np.finfo(operator.dtype).eps))
    previous = np.zeros_like(vector)
    while True:
        vector /= length
        following = operator.matvec(vector) - length * previous
        diagonal = float(vector @ following)
        following -= diagonal * vector
        length = sqrt(float(following @ following))
        projection.extend(diagonal, length)
        yield vector, projection
        if projection.exact:
            return
        previous, vector = vector, following


def _converge(operator: LinearOperator, seed: int, tolerance: float) -> tuple[Eigenvalue, np.ndarray]:
    """The top Ritz value, and its vector's coefficients in the Lanczos basis."""
    for _, projection in _recurrence(operator, _random_start(operator, seed)):
        value, coefficients = projection.top_pair()
        residual = projection.couplings[-1] * abs(float(coefficients[-1]))
        if residual <= max(tolerance, projection.noise) * projection.norm:
            break
    error = max(residual, projection.noise * projection.norm)
    return Eigenvalue(value, error, len(coefficients)), coefficients


def _draw_seed(rng: np.random.Generator) -> int:
    """The start vector is kept as a seed, so that a second pass can rebuild it."""
    return int(rng.integers(2**63))


def _random_start(operator: LinearOperator, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal(operator.shape[0], operator.dtype)
