import numpy as np
import pytest

import qkikuchi
from qkikuchi.circuits.arithmetic import AddBit
from qkikuchi.circuits.phase_estimation import Fourier
from qkikuchi.errors import InputError, TooLarge
from qkikuchi.execution.protocols import Lowering, Simulator, Workload
from qkikuchi.execution.registry import load_backend
from qkikuchi.ir import gates
from qkikuchi.ir.block import Block, Circuit, Repeat
from qkikuchi.ir.control import When
from qkikuchi.ir.cost import cost
from qkikuchi.ir.simulator import simulate
from qkikuchi.ir.state import State
from qkikuchi.verification.conformance import conformance
from qkikuchi.verification.examples import example_blocks

qml = pytest.importorskip("pennylane")

from qkikuchi_pennylane.lowering import _FIXED_GATES  # noqa: E402

backend = load_backend("pennylane")

GATES = [gates.X, gates.Z, gates.H, gates.CX, gates.CZ, gates.SWAP, gates.CCX, gates.CSWAP]
GATES += [gates.ry(0.7), gates.phase(0.3), gates.global_phase(0.4)]
EVERY_CONSTRUCT = Circuit(
    "CNOT",  # a block's name must not be taken for that of a PennyLane gate
    {"wires": 4},
    [
        *(gate(np.roll(range(4), i).tolist()[: gate.width]) for i, gate in enumerate(GATES)),
        Repeat(AddBit(3), 3)(2, [0, 3, 1]),
        Repeat(AddBit(3), 0)(range(4)),
        Repeat(Repeat(Fourier(2), 2), 3).adjoint()([3, 1]),
        Repeat(gates.global_phase(0.2), 4)(),
        When(0, 0, gates.global_phase(0.9))(),
        When(3, 5, gates.ry(1.1))([1, 2, 3], 0),
    ],
)


def test_it_meets_both_protocols():
    assert isinstance(backend, Simulator)
    assert isinstance(backend, Lowering)


def test_conformance_of_the_narrow_examples():
    result = conformance(backend, [block for block in example_blocks() if cost(block).qubits <= 12])
    assert result.passed, result
    assert len(result.checks) > 300


@pytest.mark.parametrize("device", ["lightning.qubit", "default.qubit"])
@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize("controlled", [False, True])
def test_the_function_runs_in_a_qnode_on_any_labels(device, inverted, controlled):
    function, expected = backend.lower(EVERY_CONSTRUCT), EVERY_CONSTRUCT
    labels = ["d", 7, "a", 0, "scratch", 3]
    assert function.num_wires == len(labels)
    order = labels
    if inverted:
        function, expected = qml.adjoint(function), expected.adjoint()
    if controlled:
        function, expected, order = qml.ctrl(function, "c"), expected.controlled(), ["c", *labels]
    start = np.random.default_rng(0).normal(size=(2**expected.width, 2)) @ [1, 1j]
    start /= np.linalg.norm(start)

    @qml.qnode(qml.device(device, wires=order[::-1]))
    def circuit():
        qml.StatePrep(start, order[: expected.width][::-1])
        function(labels)
        return qml.state()

    assert State.from_vector(circuit()).distance(simulate(expected, State.from_vector(start))) < 1e-12


def test_hierarchy_and_repeats_survive_and_equal_blocks_are_lowered_once():
    steps = [Fourier(3)(range(3)), Repeat(Fourier(3), 1000)([3, 2, 1])]
    function = backend.lower(Circuit("Twice", {"wires": 4}, steps))
    once, repeated = qml.tape.make_qscript(function)().operations
    assert (once.label(), once.wires.tolist()) == ("Fourier", [0, 1, 2])
    assert (repeated.z, repeated.wires.tolist()) == (1000, [3, 2, 1])
    assert repeated.base.hyperparameters["routine"] is once.hyperparameters["routine"]
    assert "Fourier" in qml.draw(function)()


def test_different_blocks_of_one_name_are_different_operations():
    steps = [When(1, value, gates.H)(0, 1) for value in (0, 1, 0)]
    first, other, again = backend.lower(Circuit("Three", {"wires": 2}, steps)).operations()
    assert (first, first.hash) == (again, again.hash)
    assert first != other
    assert first.hash != other.hash


@pytest.mark.parametrize("wires", [[0, 1, 2, 3], [0, 1, 2, 3, 4, 4], range(7)])
def test_wrong_wires_are_refused(wires):
    with pytest.raises(InputError, match="6 distinct wires, scratch included"):
        backend.lower(AddBit(3))(wires)


def test_a_whole_program_verifies_until_the_lowering_swaps_a_wire(monkeypatch):
    hypergraph = qkikuchi.HSBM(6, 4, 2, 0.5, 2).sample(1)
    options = {"level": 4, "encoding": "occupation", "phase_bits": 3, "rounds": 1, "seed": 1}
    assert qkikuchi.verify(hypergraph, "pennylane", **options).verified
    monkeypatch.setitem(_FIXED_GATES, gates.Kind.CX, lambda wires: qml.CNOT(wires[::-1]))
    assert not qkikuchi.verify(hypergraph, "pennylane", **options).verified


@pytest.mark.parametrize(("epsilon", "planted"), [(4, True), (0, False)])
def test_the_polynomial_filter_gives_the_right_verdict(epsilon, planted):
    plan = {"threshold": 12.3, "gap": 0.45, "delta": 0.1, "min_overlap": 0.99, "rounds": 0}
    hypergraph = qkikuchi.HSBM(7, 4, 2, 0.5, epsilon).sample(1)
    (circuit,) = qkikuchi.program(
        hypergraph, level=4, theta=0.5, encoding="occupation", filter="polynomial", seed=1, **plan
    ).circuits
    assert backend.simulate(circuit).probabilities(circuit.layout["verdict"])[int(planted)] >= 0.9


class Sealed(Block):
    """Can be counted, and fails the test that expands it."""

    def __init__(self, width, gate_count):
        self._like = Repeat(Circuit("Wide", {"wires": width}, [gates.H(0)]), gate_count)

    @property
    def registers(self):
        return self._like.registers

    def summary(self):
        return self._like.summary()

    def decompose(self, **_):
        pytest.fail("The block was expanded.")


@pytest.mark.parametrize(
    ("width", "gate_count", "reason"),
    [(60, 1, "60 qubits"), (2, 10**15, "takes at most"), (22, 4 * 10**6, "minutes")],
)
def test_too_wide_or_too_long_is_refused_before_expansion(width, gate_count, reason):
    with pytest.raises(TooLarge, match=reason):
        backend.require_fit(Sealed(width, gate_count), Workload())
    with pytest.raises(TooLarge, match=reason):
        backend.simulate(Sealed(width, gate_count))


def test_lowering_refuses_what_no_device_could_unroll():
    with pytest.raises(TooLarge, match="unrolls"):
        backend.lower(Sealed(2, 10**15))
