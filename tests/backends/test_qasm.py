import re

import numpy as np
import pytest

import qkikuchi
from qkikuchi.circuits.amplification import Amplify, Schedule
from qkikuchi.circuits.lookup import Lookup
from qkikuchi.circuits.phase_estimation import Fourier
from qkikuchi.errors import TooLarge
from qkikuchi.execution.hierarchy import definitions
from qkikuchi.execution.qasm import to_qasm3
from qkikuchi.ir.block import Circuit, Repeat
from qkikuchi.ir.cost import cost
from qkikuchi.ir.gates import CX, H, X, global_phase, phase, ry
from qkikuchi.ir.simulator import simulate
from qkikuchi.ir.state import State
from qkikuchi.ir.table import Table
from qkikuchi.verification.conformance import cases
from qkikuchi.verification.examples import example_blocks

TURN = Circuit("Turn", {"wires": 2}, [ry(0.3)(0), CX(0, 1), phase(1e-5)(1), global_phase(0.2)()])


def assert_qiskit_agrees(block):
    pytest.importorskip("qiskit_qasm3_import")
    qiskit = pytest.importorskip("qiskit")
    circuit = qiskit.qasm3.loads(to_qasm3(block))
    assert [(register.name, register.size) for register in circuit.qregs] == [("q", cost(block).qubits)]
    state = State.from_vector(qiskit.quantum_info.Statevector(circuit).data)
    assert state.distance(simulate(block)) < 1e-10, block.name


def gates_when_expanded(text):
    """Count from the text alone."""
    sizes = {}

    def size(body):
        return sum(sizes.get(name, 1) for name in re.findall(r"^\s*(\w+).*;$", body, re.MULTILINE))

    for name, body in re.findall(r"^gate (\w+) .*\{([^}]*)\}", text, re.MULTILINE):
        sizes[name] = size(body)
    return size(text.partition("] q;")[2])


def test_every_gate_and_every_kind_of_small_block():
    small = [block for block in example_blocks() if cost(block).qubits <= 9 and cost(block).gates <= 60]
    for case in cases({block.name: block for block in small}.values()):
        assert_qiskit_agrees(case)


def test_a_whole_program():
    assert_qiskit_agrees([block for block in example_blocks() if isinstance(block, Amplify)][-1])


@pytest.mark.parametrize("times", [0, 1, 2, 3, 6, 13])
def test_repeats(times):
    assert_qiskit_agrees(Repeat(TURN, times))
    assert_qiskit_agrees(Circuit("Outer", {"wires": 3}, [H(2), Repeat(Repeat(TURN, times), 2)(2, 0)]))


def test_a_lone_gate_and_blocks_on_no_qubits():
    assert_qiskit_agrees(X)
    phases = Circuit("Phases", {}, [global_phase(0.1)(), Repeat(global_phase(0.3), 1001)()])
    assert_qiskit_agrees(Circuit("Outer", {"wires": 1}, [H(0), Repeat(phases, 3)()]))
    assert to_qasm3(global_phase(0.5)).endswith("\n\ngphase(0.5);\n")


def test_any_text_can_name_a_block():
    names = ["", "x", "gate", "q", "q0", "1", "é†", "a b", "a_b", "a b", "}\nreset q; // {0}", "long" * 99]
    steps = [Circuit(name, {"wire": 1}, [ry(i + 1)(0)])(i % 2) for i, name in enumerate(names)]
    assert_qiskit_agrees(Circuit("*/\nh q;", {"wires": 2}, steps))


def test_a_long_repeat_is_a_short_file():
    text = to_qasm3(Repeat(TURN, 10**18 + 7))
    assert len(text) < 10_000
    assert gates_when_expanded(text) == 4 * (10**18 + 7)


def test_a_default_program_is_a_modest_file():
    graph = qkikuchi.HSBM(8, 4, 2, 0.3, 1.0).sample(np.random.default_rng(1))
    circuit = qkikuchi.program(graph, level=4, threshold=10.0, seed=1).circuits[0]
    text = to_qasm3(circuit)
    assert gates_when_expanded(text) == cost(circuit).gates > 10**8
    assert len(text) < 2 * 10**7


@pytest.mark.parametrize(
    "block",
    [Lookup(Table(40, 2**40), (8,)), Amplify(Fourier(3), *Fourier(3).registers, 1, Schedule(10**12, 0.1))],
)
def test_a_huge_hierarchy_is_refused_unlisted(block):
    with pytest.raises(TooLarge, match="OpenQASM"):
        to_qasm3(block)


def test_the_limit_counts_rounds_that_a_summary_takes_for_one():
    block = Amplify(Fourier(3), *Fourier(3).registers, 1, Schedule(100, 0.1))
    with pytest.raises(TooLarge):
        definitions(block, "a test", most=2000)
