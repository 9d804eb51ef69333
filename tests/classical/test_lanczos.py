from itertools import islice

import numpy as np
import pytest
from kernel_cases import real_tensor
from oracles import brute_force_kikuchi
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from qkikuchi.classical.lanczos import spectral_measures, top_eigenvalue, top_eigenvector
from qkikuchi.classical.operator import KikuchiOperator
from qkikuchi.errors import InputError

BULK = np.linspace(-1, 0.9, 200)
SPECTRA = {
    "zero": np.zeros(5),
    "one row": [-2.0],
    "two rows": [-1.0, 1.0],
    "all negative": BULK - 3,
    "larger at the bottom": [*BULK, -50, 1],
    "degenerate": [*BULK, 1, 1, 1],
    "nearly degenerate": [*BULK, 1, 1 - 1e-3, 1 - 1e-9],
    "two values": [0] * 50 + [1] * 50,
    "minute": 1e-20 * BULK,
    "huge": 1e20 * BULK,
}


def with_spectrum(spectrum):
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(len(spectrum),) * 2))[0]
    return basis * spectrum @ basis.T


@pytest.mark.parametrize(
    ("n", "order", "level"), [(12, 2, 1), (10, 2, 3), (10, 4, 4), (10, 4, 7), (10, 6, 4)]
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_eigenvalue_is_that_of_equation_12(n, order, level, dtype):
    tensor = real_tensor(n, order, 0.3)
    expected = np.linalg.eigvalsh(brute_force_kikuchi(tensor, level))[-1]
    top = top_eigenvalue(KikuchiOperator(tensor, level, dtype), np.random.default_rng(0))
    assert abs(top.value - expected) <= top.error < 1e-4 * expected


@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 0), (np.float64, 1e-7), (np.float64, 0)])
def test_awkward_spectra(name, dtype, tolerance):
    matrix = with_spectrum(SPECTRA[name]).astype(dtype)
    slack = 4 * max(tolerance, 16 * np.finfo(dtype).eps) * np.abs(SPECTRA[name]).max()
    for seed in range(3):
        value, vector = top_eigenvector(aslinearoperator(matrix), np.random.default_rng(seed), tolerance)
        assert abs(value - np.max(SPECTRA[name])) <= slack
        assert np.linalg.norm(vector) == pytest.approx(1)
        assert np.linalg.norm(matrix @ vector.astype(float) - value * vector) <= 2 * slack


def test_a_seed_fixes_the_result_and_products_are_counted():
    matrix, calls = with_spectrum(BULK), []
    operator = LinearOperator(matrix.shape, lambda x: calls.append(x) or matrix @ x, dtype=float)
    first, again, other = (top_eigenvalue(operator, np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert len(calls) == first.products + again.products + other.products


def test_an_operator_may_reuse_its_output():
    matrix, output = with_spectrum(BULK), np.empty(len(BULK))
    operator = LinearOperator(matrix.shape, lambda x: np.matmul(matrix, x, out=output), dtype=float)
    assert top_eigenvalue(operator, np.random.default_rng(0)).value == pytest.approx(BULK[-1])


def test_measures_have_the_moments_of_the_start_vector():
    tensor = real_tensor(10, 4, 0.3)
    values, vectors = np.linalg.eigh(brute_force_kikuchi(tensor, 4))
    start = np.random.default_rng(0).normal(size=len(values))
    masses = (start @ vectors) ** 2 / (start @ start)
    untouched = start.copy()

    def moments(nodes, weights, count):
        return weights @ np.polynomial.chebyshev.chebvander(nodes / np.abs(values).max(), count - 1)

    # Far enough for orthogonality to be lost, and for steps to outnumber rows.
    measures = list(islice(spectral_measures(KikuchiOperator(tensor, 4), start), 30))
    assert measures[-1].steps > len(values)
    for measure in measures:
        count = 2 * measure.steps
        actual = moments(measure.nodes, measure.weights, count)
        np.testing.assert_allclose(actual, moments(values, masses, count), atol=1e-9)
    np.testing.assert_array_equal(start, untouched)


def test_measures_end_with_the_exact_one():
    operator = aslinearoperator(np.diag([-1.0, 2, 2, 5, 7]))
    (measure,) = spectral_measures(operator, np.array([1, 1, 1, 2, 0]))
    np.testing.assert_allclose(measure.nodes, [-1, 2, 5])
    np.testing.assert_allclose(measure.weights, np.array([1, 2, 4]) / 7)


@pytest.mark.parametrize("start", [[0, 0], [1, np.nan], [1, 1, 1], [1, 1j]])
def test_a_bad_start_vector_is_refused(start):
    with pytest.raises(InputError, match="start vector"):
        next(spectral_measures(aslinearoperator(np.eye(2)), np.array(start)))


def test_a_bad_tolerance_and_an_overflow_are_refused():
    with pytest.raises(InputError, match="tolerance"):
        top_eigenvalue(aslinearoperator(np.eye(2)), np.random.default_rng(0), np.nan)
    with pytest.raises(InputError, match="overflowed"):
        top_eigenvalue(aslinearoperator(np.diag([np.inf, 1])), np.random.default_rng(0))


def test_the_eigenvector_survives_products_that_round_differently_each_time():
    matrix, noise = brute_force_kikuchi(real_tensor(10, 4, 0.3), 4), np.random.default_rng(1)

    def as_on_a_gpu(x):
        return matrix @ x * (1 + 2e-16 * noise.normal(size=len(x)))

    operator = LinearOperator(matrix.shape, as_on_a_gpu, dtype=float)
    value, vector = top_eigenvector(operator, np.random.default_rng(0), 1e-10)
    np.testing.assert_allclose(matrix @ vector, value * vector, atol=1e-7)
