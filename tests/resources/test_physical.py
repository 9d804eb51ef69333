"""The estimator's wrap, dropped rotations and empty default search never reach a user as a number."""

import pytest

pytest.importorskip("qdk")

from qkikuchi.execution.physical import load_estimator, t_per_rotation
from qkikuchi.ir.cost import Cost
from qkikuchi.resources.comparison import surface_code_seconds
from qkikuchi.resources.instance import Instance
from qkikuchi.resources.logical import logical_estimate


def superconducting(cost, correction_error=0.002):
    return load_estimator()(cost, 0.001, correction_error)[0]


@pytest.mark.parametrize("toffoli", [10**11, 10**14, 4 * 10**14])
def test_every_layout_is_slow_enough_and_safe_enough(toffoli):
    """Past distance 25, and up to where slower layouts would wrap."""
    frontier = superconducting(Cost(500, toffoli)).frontier
    assert frontier
    for layout in frontier:
        steps = layout.seconds / (350e-9 * layout.code_distance)
        assert steps >= 0.999 * 3 * toffoli
        assert steps * 2 * 500 * 0.03 * 0.1 ** ((layout.code_distance + 1) / 2) < 0.002
        assert layout.qubits > 2 * 500 * 2 * layout.code_distance**2
    assert [each.qubits for each in frontier] == sorted({each.qubits for each in frontier})
    assert [each.seconds for each in frontier] == sorted({each.seconds for each in frontier}, reverse=True)


@pytest.mark.parametrize(
    "toffoli", [10**15, 10**18, 2**64 + 5, 10**400], ids=["1e15", "1e18", "2^64", "1e400"]
)
def test_past_the_clock_there_is_a_reason_and_no_number(toffoli, capfd):
    estimates = load_estimator()(Cost(500, toffoli), 0.001, 0.002)
    assert [each.model for each in estimates] == ["superconducting", "ion-or-atom", "majorana"]
    assert {(each.qubits, each.seconds, "2^64 ns" in each.reason) for each in estimates} == {
        (None, None, True)
    }
    assert capfd.readouterr().out == ""


def test_an_unreachable_budget_has_its_own_reason():
    assert "error budget" in superconducting(Cost(500, 10**6), correction_error=1e-60).reason


def test_rotations_take_time_and_keep_to_their_share():
    from qdk import qre

    from qkikuchi_qsharp.physical import _Program

    cost = Cost(100, toffoli=1, rotations=10**10)
    fastest, t_gates = superconducting(cost).frontier[-1], t_per_rotation(cost, 0.001)
    assert fastest.seconds > 10**10 * 25 * 350e-9 * fastest.code_distance
    errors = [
        qre.PSSPC(num_ts_per_rotation=count).transform(_Program(cost).get_trace()).base_error
        for count in (t_gates, t_gates - 1)
    ]
    assert errors[0] <= 0.001 < errors[1]


@pytest.mark.parametrize("instance", [Instance.xor(32, 4, 17_980, 0.25), Instance.hsbm(100, 4, 2, 0.3, None)])
def test_the_extrapolated_time_is_the_estimators_where_both_exist(instance):
    program = logical_estimate(instance, 8)
    assert 0.99 < surface_code_seconds(program) / superconducting(program.cost).seconds < 1.15
