import numpy as np
import pytest

from qkikuchi.circuits.lookup import Lookup
from qkikuchi.execution.folding import Folding
from qkikuchi.execution.registry import load_backend
from qkikuchi.ir.block import Circuit
from qkikuchi.ir.cost import cost
from qkikuchi.ir.flatten import flatten
from qkikuchi.ir.gates import CCX, CSWAP, CX, CZ, SWAP, H, X, Z, global_phase, phase, ry
from qkikuchi.ir.simulator import simulate_gates
from qkikuchi.ir.table import Table

GATES = [Z, H, CZ, SWAP, CSWAP, ry(0.7), phase(0.3), global_phase(0.4), *4 * [X, CX, CCX]]


@pytest.mark.parametrize(
    ("sdk", "options", "circuits", "tolerance"),
    [("pennylane", {}, 240, 1e-12), ("cirq", {"qsim": False}, 60, 1e-12), ("cirq", {}, 60, 1e-6)],
)
def test_folding_is_exact_for_circuits_that_keep_no_promise(sdk, options, circuits, tolerance):
    pytest.importorskip(sdk)
    backend, rng = type(load_backend(sdk))(**options), np.random.default_rng(0)
    for _ in range(circuits):
        width = int(rng.integers(4, 14))
        steps = [H(wire) for wire in range(width) if rng.random() < 0.6]
        steps += [gate(rng.permutation(width)[: gate.width].tolist()) for gate in rng.choice(GATES, 40)]
        block = Circuit("Random", {"wires": width}, steps)
        assert backend.simulate(block).distance(simulate_gates(block)) < tolerance


def test_the_path_of_a_lookup_is_never_stored():
    lookup = Lookup(Table.of(6, np.arange(1, 51)[:, None] % 4), (2,))
    block = Circuit("Read", lookup.registers, [*map(H, range(6)), lookup(range(8))])
    assert cost(block).qubits == 13
    assert Folding(flatten(block)).steps[-1].stored == 8
