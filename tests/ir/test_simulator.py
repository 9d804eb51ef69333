"""The reference simulator against textbook matrices and a dense simulator written here."""

from dataclasses import dataclass

import numpy as np
import pytest

from qkikuchi.circuits.arithmetic import write_constant
from qkikuchi.ir import gates
from qkikuchi.ir.block import Block, Circuit, Repeat
from qkikuchi.ir.cost import Cost, cost
from qkikuchi.ir.simulator import DirtyQubit, simulate
from qkikuchi.ir.state import State


def behind_controls(matrix, controls):
    """With the first wire most significant, as textbooks write it."""
    full = np.eye(len(matrix) << controls, dtype=complex)
    full[-len(matrix) :, -len(matrix) :] = matrix
    return full


FLIP, SIGN, EXCHANGE = np.array([[0, 1], [1, 0]]), np.diag([1, -1]), np.eye(4)[[0, 2, 1, 3]]
MATRICES = {
    gates.X: FLIP,
    gates.Z: SIGN,
    gates.H: (FLIP + SIGN) / np.sqrt(2),
    gates.CX: behind_controls(FLIP, 1),
    gates.CZ: behind_controls(SIGN, 1),
    gates.CCX: behind_controls(FLIP, 2),
    gates.SWAP: EXCHANGE,
    gates.CSWAP: behind_controls(EXCHANGE, 1),
    gates.ry(0.6): np.array([[np.cos(0.3), -np.sin(0.3)], [np.sin(0.3), np.cos(0.3)]]),
    gates.phase(0.5): np.diag([1, np.exp(0.5j)]),
    gates.global_phase(0.2): np.array([[np.exp(0.2j)]]),
}


@pytest.mark.parametrize("wires", [(0, 1, 2, 3, 4), (61, 62, 3, 200, 124)])
def test_random_circuit_matches_a_dense_simulator(wires):
    rng, steps = np.random.default_rng(0), []
    dense = np.eye(32, dtype=complex)[0].reshape((2,) * 5)
    for index in rng.integers(len(MATRICES), size=300):
        gate = list(MATRICES)[index]
        axes = rng.permutation(5)[: gate.width].tolist()
        steps.append(gate(wires[axis] for axis in axes))
        front = np.moveaxis(dense, axes, range(gate.width))
        dense = np.moveaxis(
            (MATRICES[gate] @ front.reshape(2**gate.width, -1)).reshape(dense.shape), range(gate.width), axes
        )
    indices = [
        sum(bit << wire for bit, wire in zip(bits, wires, strict=True)) for bits in np.ndindex(dense.shape)
    ]
    state = simulate(Circuit("Random", {"all": max(wires) + 1}, steps))
    assert len(state) == 32
    assert state.distance(State.of(indices, dense.ravel())) < 1e-12


def test_six_is_110_with_the_least_significant_qubit_first():
    assert [op.wires for op in write_constant(6, (10, 11, 12))] == [(11,), (12,)]
    assert simulate(Circuit("Six", {"x": 3}, [gates.X(1), gates.X(2)])).read((0, 1, 2)).tolist() == [6]


@dataclass(frozen=True)
class Litterer(Block):
    @property
    def registers(self):
        return {"x": 1}

    @property
    def scratch(self):
        return {"spare": 1}

    def decompose(self, x, spare):
        return [gates.H(x), gates.CX(x, spare)]


@pytest.mark.parametrize(("block", "start"), [(Litterer(), 0), (gates.AND, 0b100), (gates.UNAND, 0b011)])
def test_a_broken_promise_of_zero_is_caught(block, start):
    with pytest.raises(DirtyQubit):
        simulate(block, State.of([start], [1]))


@pytest.mark.parametrize("wires", [(0,), (0, 0), (0, 1, 2)])
def test_a_block_refuses_the_wrong_wires(wires):
    with pytest.raises(ValueError, match="2 distinct wires"):
        gates.CX(wires)


def test_counts_are_exact_far_past_64_bits_and_never_negative():
    assert cost(Repeat(Repeat(gates.CCX, 10**15 + 1), 10**15 + 1)).toffoli == (10**15 + 1) ** 2
    with pytest.raises(ValueError, match="negative"):
        Cost(toffoli=-1)
