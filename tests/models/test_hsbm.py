import pickle
import re
from collections import Counter
from itertools import combinations, product
from math import comb, sqrt

import numpy as np
import pytest
from block_models import equation_1

from qkikuchi.errors import InputError, TooLarge
from qkikuchi.models.hsbm import HSBM
from qkikuchi.models.sampling import sample_edges


@pytest.mark.parametrize(("order", "k"), [(2, 2), (3, 3), (4, 2), (4, 5), (5, 3), (6, 2)])
def test_f_and_the_range_of_epsilon_match_enumeration(order, k):
    model = HSBM(10, order, k, 0.3, 0)
    labelings = list(product(range(k), repeat=order))
    f = np.array([equation_1(labels, k) for labels in labelings])
    assert model.f(np.array([np.bincount(labels, minlength=k) for labels in labelings])) == pytest.approx(f)
    for epsilon in model.epsilon_range:
        probabilities = 0.3 + epsilon * f
        assert min(probabilities.min(), 1 - probabilities.max()) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    ("order", "k", "theta", "epsilon"), [(4, 2, 0.4, 2.0), (3, 3, 0.3, -1.2), (2, 4, 0.2, 0.7)]
)
def test_each_set_is_an_edge_with_its_own_probability(order, k, theta, epsilon):
    labels, samples, rng = np.arange(8) % k, 600, np.random.default_rng(0)
    model = HSBM(8, order, k, theta, epsilon)
    draws = [sample_edges(labels, order, k, model.probability, rng) for _ in range(samples)]
    seen = Counter(map(tuple, np.concatenate(draws).tolist()))
    sets = list(combinations(range(8), order))
    chance = np.array([theta + epsilon * equation_1(labels[list(subset)], k) for subset in sets])
    z = ([seen[subset] for subset in sets] - samples * chance) / np.sqrt(samples * chance * (1 - chance))
    assert set(seen) <= set(sets)
    assert np.abs(z).max() < 4
    assert np.var(list(map(len, draws))) == pytest.approx(chance @ (1 - chance), rel=0.2)


def test_edges_are_sets_not_ordered_tuples():
    samples = [HSBM(20, 4, 2, 0.1, 0).sample(seed) for seed in range(200)]
    counts = [sample.sizes[4] for sample in samples]
    assert np.mean(counts) == pytest.approx(484.5, abs=5)
    assert np.std(counts) == pytest.approx(20.9, rel=0.2)
    assert not any(sample.notes for sample in samples)


def test_a_noise_free_instance_has_just_the_even_sets():
    sample = HSBM(12, 4, 2, 0.5, 4).sample(3)
    even = [list(s) for s in combinations(range(12), 4) if sum(sample.labels[i] for i in s) % 2 == 0]
    assert sample.edges_of(4).tolist() == even


@pytest.mark.parametrize(
    ("n", "order", "theta"), [(2000, 4, 1e-9), (100_000, 8, 1e-32), (9, 3, 0), (9, 3, 1)]
)
def test_work_follows_the_edges(n, order, theta):
    sample, expected = HSBM(n, order, 3, theta, 0).sample(0), theta * comb(n, order)
    assert len(sample.vertices) == n
    assert abs(len(sample.edges_of(order)) - expected) <= 4 * sqrt(expected * (1 - theta))


def test_a_seed_fixes_the_sample():
    model = HSBM(15, 4, 3, 0.2, 0.3)
    copy = pickle.loads(pickle.dumps(model.sample(np.random.default_rng(1))))
    assert model.sample(1) == copy != model.sample(2)
    assert model.sample(1).labels == copy.labels


def test_the_range_in_the_error_is_accepted():
    with pytest.raises(InputError, match="outside") as caught:
        HSBM(20, 4, 3, 0.1, 9)
    for limit in re.search(r"from (\S+) to (\S+)\.$", str(caught.value)).groups():
        assert HSBM(20, 4, 3, 0.1, float(limit)).epsilon != 0


@pytest.mark.parametrize(
    "arguments",
    [
        (3, 4, 2, 0.1, 0),
        (9.5, 4, 2, 0.1, 0),
        (9, 1, 2, 0.1, 0),
        (9, 4, 1, 0.1, 0),
        (9, 4, 2, 2, 0),
        (9, 3, 2, 0.1, np.inf),
    ],
)
def test_impossible_parameters_are_refused(arguments):
    with pytest.raises(InputError, match=r"(?i)try"):
        HSBM(*arguments)


@pytest.mark.parametrize("arguments", [(5000, 4, 2), (10**12, 4, 2), (10**6, 32, 2), (50, 4, 10**4)])
def test_too_large_a_sample_is_refused(arguments):
    with pytest.raises(TooLarge):
        HSBM(*arguments, 0.1, 0).sample(0)
