import numpy as np
import pytest

from qkikuchi.circuits.amplification import Amplify, Schedule
from qkikuchi.ir.block import Circuit
from qkikuchi.ir.cost import cost
from qkikuchi.ir.gates import ry
from qkikuchi.ir.simulator import simulate_gates


def coin(probability):
    return Circuit("Coin", {"heads": 1}, [ry(2 * np.arcsin(np.sqrt(probability)))(0)])


@pytest.mark.parametrize("rounds", [0, 1, 2, 7])
@pytest.mark.parametrize("probability", [1e-9, 0.003, 0.2, 0.5, 0.97, 1])
def test_gates_give_the_stated_success_and_phase(rounds, probability):
    schedule = Schedule(rounds, 0.02)
    state = simulate_gates(Amplify(coin(probability), "heads", 1, schedule))
    (amplitude,) = state[state.holds((0,), 1)].amplitudes
    assert abs(amplitude) ** 2 == pytest.approx(schedule.success(probability), rel=1e-6)
    assert amplitude == pytest.approx(schedule.gains(probability)[0] * np.sqrt(probability), rel=1e-8)


@pytest.mark.parametrize("floor", [0.9, 0.3, 1e-3, 1e-12])
def test_the_shortest_schedule_never_overshoots(floor):
    schedule = Schedule.reaching(floor, 0.01)
    assert min(schedule.success(p) for p in np.geomspace(floor, 1, 2000)) >= 0.99 - 1e-12
    assert Schedule(schedule.rounds - 1, 0.01).success(floor) < 0.99


def test_counting_takes_no_time_for_any_number_of_rounds():
    assert cost(Amplify(coin(0.1), "heads", 1, Schedule(10**20, 0.01))).rotations == 4 * 10**20 + 1
