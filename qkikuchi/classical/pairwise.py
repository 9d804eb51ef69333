"""The pairwise marginal: whether some groups of vertices share more edges than their degrees explain."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import log

import numpy as np
from numba import njit
from scipy.sparse.linalg import LinearOperator

from qkikuchi.classical.bernstein import BernsteinBound
from qkikuchi.classical.budget import Allowance
from qkikuchi.classical.draws import SOLVER_TOLERANCE, NullDraws, child, run_draws
from qkikuchi.classical.lanczos import Eigenvalue, top_eigenvalue
from qkikuchi.classical.nulls import DegreeNull
from qkikuchi.hypergraph.hypergraph import Hypergraph
from qkikuchi.progress import Progress

_TASK = "Pairwise null draws"
_NEGLIGIBLE = 1e-12


class PairwiseOperator(LinearOperator):
    """N C N, from `layers`, the edges of each size.

    Off its zero diagonal, C[i, j] sums (edges holding i and j - d_i d_j / m) / (size - 1) over the sizes.
    N = (degree + mean degree)^(-1/2) stops hubs and leaves from drawing the top eigenvector to themselves.
    """

    def __init__(self, layers: Sequence[np.ndarray], vertices: int) -> None:
        super().__init__(np.dtype(float), (vertices, vertices))
        self._layers = layers
        degrees, self._diagonal = np.zeros(vertices), np.zeros(vertices)
        for edges in layers:
            own = np.bincount(edges.ravel(), minlength=vertices)
            degrees += own
            self._diagonal += own * (1 - own / len(edges)) / (edges.shape[1] - 1)
        self.normaliser = np.where(degrees > 0, (degrees + degrees[degrees > 0].mean()) ** -0.5, 0.0)

    def _matvec(self, x: np.ndarray) -> np.ndarray:
        x = self.normaliser * x.ravel()
        y = -self._diagonal * x
        for edges in self._layers:
            _add_covariance(edges, x, y)
        return self.normaliser * y

    def _adjoint(self) -> "PairwiseOperator":
        return self


@njit(cache=True, nogil=True)
def _add_covariance(edges: np.ndarray, x: np.ndarray, y: np.ndarray) -> None:
    count, size = edges.shape
    totals = np.zeros(count)
    for edge in range(count):
        for k in range(size):
            totals[edge] += x[np.uint32(edges[edge, k])]
    mean = totals.mean()
    for edge in range(count):
        share = (totals[edge] - mean) / (size - 1)
        for k in range(size):
            y[np.uint32(edges[edge, k])] += share


@dataclass(frozen=True, eq=False)
class PairwiseDraw:
    """The statistic of one null draw, in which each size of edge keeps its own degrees."""

    nulls: tuple[DegreeNull, ...]
    vertices: int

    def __call__(self, seed: np.random.SeedSequence) -> Eigenvalue:
        rng = np.random.default_rng(seed)
        return _statistic(PairwiseOperator([null.draw(rng) for null in self.nulls], self.vertices), rng)


def pairwise_p_value(
    hypergraph: Hypergraph,
    allowance: Allowance,
    ceiling: Fraction,
    seed: np.random.SeedSequence,
    progress: Progress,
) -> Fraction | None:
    """The p-value, or None as soon as it is sure to exceed `ceiling`, which saves the remaining draws."""
    layers = [hypergraph.edges_of(size).copy() for size in hypergraph.sizes if size > 1]
    rng = np.random.default_rng(child(seed, 0))
    operator = PairwiseOperator(layers, len(hypergraph.vertices))
    statistic = _statistic(operator, rng).value
    task = PairwiseDraw(tuple(DegreeNull.around(edges, rng) for edges in layers), len(hypergraph.vertices))
    if not allowance.draws:
        return Fraction(_bound(operator).above_draw(task(child(seed, 1)).value).p_value(statistic))
    p_value = step = Fraction(1, 1 + allowance.draws)
    for draw in run_draws(task, child(seed, 1), allowance.draws, _TASK, progress):
        p_value += step * NullDraws((draw,), _NEGLIGIBLE).reaching(statistic)
        if p_value > ceiling:
            progress(_TASK, allowance.draws, allowance.draws)
            return None
    return p_value


def _statistic(operator: PairwiseOperator, rng: np.random.Generator) -> Eigenvalue:
    return top_eigenvalue(operator, rng, SOLVER_TOLERANCE)


def _bound(operator: PairwiseOperator) -> BernsteinBound:
    """An edge's term has norm at most max N^2. The terms' absolute values sum to a matrix of norm below
    one, as N^2 times its row sums is, so the variance is at most max N^2 too."""
    reach = float(operator.normaliser.max() ** 2)
    return BernsteinBound(log(operator.shape[0]), reach, reach)
