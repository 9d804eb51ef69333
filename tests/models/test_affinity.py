from itertools import product
from math import factorial

import numpy as np
import pytest
from block_models import equation_109, random_symmetric, tabulated_equation_1

import qkikuchi
from qkikuchi.models.affinity import same_community
from qkikuchi.models.characteristic import characteristic_tensor, contract
from qkikuchi.models.moments import joint_moment

SHAPES = [(2, 2), (2, 4), (3, 3), (3, 4), (4, 4), (5, 4), (4, 5), (2, 6), (3, 6)]


@pytest.mark.parametrize(("k", "order"), SHAPES)
def test_whitening_the_indicator_gives_equation_1(k, order):
    expected = tabulated_equation_1(k, order)
    assert qkikuchi.whiten(same_community(k, order), order) == pytest.approx(expected, abs=1e-14)
    assert qkikuchi.marginal_order(expected) == qkikuchi.HSBM(9, order, k, 0.3, 0).marginal_order == order


@pytest.mark.parametrize(("k", "size"), [(2, 4), (3, 4), (2, 6), (4, 3)])
@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_whitening_is_equation_109_and_gives_the_marginal_order_asked_for(k, size, scale):
    f = scale * random_symmetric(k, size)
    for order in range(1, size + 1):
        whitened = qkikuchi.whiten(f, order)
        assert whitened == pytest.approx(equation_109(f, order), abs=1e-12 * scale)
        assert qkikuchi.marginal_order(whitened) == qkikuchi.marginal_order(whitened + scale) == order


def test_a_missing_part_raises_the_marginal_order():
    assert qkikuchi.marginal_order(qkikuchi.whiten(same_community(2, 4), 3)) == 4
    assert qkikuchi.marginal_order(qkikuchi.whiten(same_community(2, 3), 3)) is None
    assert qkikuchi.marginal_order(np.full((3, 3), 0.1)) is None


@pytest.mark.parametrize(
    "f",
    [[1, 2], [[1, 2], [3]], np.ones((2, 3)), [["a", "b"]] * 2, [[np.nan, 0], [0, 0]], 1j * np.eye(2), None],
)
def test_a_malformed_f_is_refused(f):
    with pytest.raises(qkikuchi.InputError, match="Try"):
        qkikuchi.marginal_order(f)


@pytest.mark.parametrize(("k", "order"), [*SHAPES, (2, 3)])
def test_the_moments_match_enumeration(k, order):
    f = tabulated_equation_1(k, order)
    expected = [sum(value**power for value in f.ravel()) / k**order for power in (2, 3, 4)]
    models = [qkikuchi.HSBM(9, order, k, 0.3, 0), *([qkikuchi.GSBM(9, f, 0.3, 0)] if f.any() else [])]
    for moments in (model.moments for model in models):
        assert [moments.mu, moments.gamma, moments.alpha] == pytest.approx(expected, rel=1e-10, abs=1e-17)


@pytest.mark.parametrize("k", [3, 4, 5])
def test_equation_146_needs_another_prefactor(k):
    p = 4
    bracket = (k - 1) ** p * (k - 2) ** p + 3 * (k - 1) * (k - 2) ** p + (k - 1) * (k - 2) * 2**p
    assert np.mean(tabulated_equation_1(k, p) ** 3) == pytest.approx(k ** (1 - 3 * p) * bracket)


def test_joint_moments_match_enumeration_and_stay_below_alpha():
    f = random_symmetric(3, 3)
    for shared in range(4):
        terms = [(f[x[:3]] * f[x[3 - shared :]]) ** 2 for x in product(range(3), repeat=6 - shared)]
        assert joint_moment(f, shared) == pytest.approx(np.mean(terms))
        assert joint_moment(f, shared) <= np.mean(f**4) + 1e-12


def test_the_characteristic_tensor_is_equation_94():
    distributions = np.random.default_rng(0).dirichlet(np.ones(4), (3, 3))
    average, tensor = distributions.mean(axis=(0, 1)), characteristic_tensor(distributions)
    for a, b in product(product(range(3), repeat=2), repeat=2):
        expected = average @ ((distributions[a] / average - 1) * (distributions[b] / average - 1)) / 2
        assert tensor[3 * a[0] + b[0], 3 * a[1] + b[1]] == pytest.approx(expected)


def test_contraction_is_equation_95():
    tensor, (u, v) = random_symmetric(4, 3), np.random.default_rng(1).standard_normal((2, 4))
    assert contract(tensor, u, v) == pytest.approx(np.einsum("ijk,i,j->k", tensor, u, v))


@pytest.mark.parametrize("order", [2, 3, 4])
def test_marginal_tensors_vanish_below_the_marginal_order(order):
    f = qkikuchi.whiten(random_symmetric(3, 4), order)
    model = qkikuchi.GSBM(9, f, 0.4, 0.1)
    assert [np.abs(model.characteristic_tensor(j)).max() > 1e-15 for j in range(5)] == [
        j >= order for j in range(5)
    ]
    marginal = f.mean(axis=(2, 3))
    equation_106 = 0.1**2 * (1 / 0.4 + 1 / 0.6) * np.kron(marginal, marginal) / factorial(4)
    assert model.characteristic_tensor(2) == pytest.approx(equation_106, abs=1e-15)
