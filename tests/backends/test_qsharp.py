import os
import re
import subprocess
import sys
from math import pi

import numpy as np
import pytest

qdk = pytest.importorskip("qdk")

import qkikuchi  # noqa: E402
from qkikuchi.circuits.erasure import Erase, Load  # noqa: E402
from qkikuchi.circuits.lookup import Lookup  # noqa: E402
from qkikuchi.circuits.phase_estimation import Fourier  # noqa: E402
from qkikuchi.circuits.tuning import Tuning  # noqa: E402
from qkikuchi.errors import InputError, TooLarge  # noqa: E402
from qkikuchi.execution.protocols import Lowering, Simulator, Workload  # noqa: E402
from qkikuchi.execution.registry import load_backend, load_exporter  # noqa: E402
from qkikuchi.ir import gates  # noqa: E402
from qkikuchi.ir.block import Circuit, Repeat  # noqa: E402
from qkikuchi.ir.control import When  # noqa: E402
from qkikuchi.ir.cost import cost  # noqa: E402
from qkikuchi.ir.flatten import flatten  # noqa: E402
from qkikuchi.ir.gates import CCX, CX, H, X, ry  # noqa: E402
from qkikuchi.ir.simulator import simulate  # noqa: E402
from qkikuchi.ir.state import State  # noqa: E402
from qkikuchi.ir.table import Table  # noqa: E402
from qkikuchi.verification.conformance import conformance  # noqa: E402
from qkikuchi.verification.examples import example_blocks  # noqa: E402
from qkikuchi_qsharp import PROFILES, Backend, to_qir, to_qsharp, traced_counts  # noqa: E402


class Exported(Backend):
    """Runs the exported source, alone in a fresh interpreter."""

    def simulate(self, block):
        context = qdk.Context()
        context.eval(to_qsharp(block))
        context.eval(f"use q = Qubit[{block.width}]; Program(Std.Arrays.Reversed(q));")
        dump = context.dump_machine()
        return State.of(list(dump), [dump[index] for index in dump])


def lookup(address_bits, width=6):
    values = np.random.default_rng(0).integers(1, 2**width, (2**address_bits, 1))
    return Lookup(Table.of(address_bits, values), (width,))


def every_gate(times):
    """Random wires and angles, with an AND that is undone and a small block that borrows scratch."""
    rng, steps = np.random.default_rng(1), []
    fixed = [X, gates.Z, H, CX, gates.CZ, gates.SWAP, CCX, gates.CSWAP, When(3, 5, X)]
    for _ in range(times):
        angled = [make(rng.normal()) for make in (ry, gates.phase, gates.global_phase)]
        steps += [block(rng.permutation(4)[: block.width].tolist()) for block in fixed + angled]
        steps += [When(2, 3, ry(1e-5))(2, 0, 1)]
    return Circuit("Mixed", {"a": 3, "b": 1}, steps)


@pytest.mark.parametrize("backend", [Backend(), Exported()], ids=["simulator", "export"])
def test_blocks_conform(backend):
    wide = When(70, 2**69 + 5, gates.global_phase(0.3))
    blocks = [*example_blocks()[::29], every_gate(1), every_gate(12), lookup(5), Repeat(Fourier(2), 3), wide]
    result = conformance(backend, blocks)
    assert result.passed, result
    assert not result.too_large


def test_a_whole_program_verifies():
    hypergraph = qkikuchi.HSBM(6, 4, 2, 0.5, 4).sample(1)
    options = {"encoding": "occupation", "level": 4, "phase_bits": 3, "rounds": 1, "threshold": 3.0}
    assert qkikuchi.verify(hypergraph, "qsharp", seed=1, **options).verified


def test_entry_points():
    backend = load_backend("qsharp")
    assert isinstance(backend, Simulator)
    assert isinstance(backend, Lowering)
    assert (load_exporter("qsharp"), load_exporter("qir")) == (to_qsharp, to_qir)


def test_a_phase_on_no_qubits_is_kept():
    assert Backend().simulate(gates.global_phase(0.4)).amplitudes == pytest.approx([np.exp(0.4j)])


def test_names_stay_text():
    names = ["", "use", "H", "Program", "ApplyGates", "7 up", "é†", '"}\nfail "x"; //', "a\u2028b\r", "H"]
    parts = [Circuit(name, {name: 1, f"{name}?": 1}, [ry(0.3)(0), CX(0, 1)]) for name in names]
    steps = [part(i, i + 1) for i, part in enumerate(parts[:-1])] + [parts[-1](1, 0)]
    block = Circuit(names[7], dict.fromkeys(names, 1) | {"last": 1}, steps)
    assert Exported().simulate(block).distance(simulate(block)) < 1e-12


def test_blocks_are_shared_and_repeats_are_loops():
    block = Circuit("Twice", {"x": 3}, [Repeat(Fourier(3), 10**12)(range(3)), Fourier(3)(2, 0, 1)])
    source = Backend().lower(block)
    assert len(re.findall("operation Fourier", source)) == 1
    assert "for _ in 1..1000000000000 {" in source
    assert "([qX[2]] + qX[0..1]);" in source


def test_a_long_body_is_data():
    block = lookup(11)
    assert cost(block).gates > 10_000
    assert to_qsharp(block).count(";") < 50
    assert traced_counts(block)["toffoli"] == 2**11 - 2


@pytest.mark.parametrize(
    ("n", "level", "encoding", "filter"),
    [(6, 2, "tuple", "phase"), (7, 4, "occupation", "polynomial"), (9, 4, "tuple", "phase")],
)
def test_qsharp_traces_our_counts(n, level, encoding, filter):
    hypergraph = qkikuchi.HSBM(n, 4, 2, 0.5, 1).sample(2)
    short = {"phase_bits": 2} if filter == "phase" else {"degree": 3}
    options = {"level": level, "encoding": encoding, "filter": filter, "rounds": 1, **short}
    block = qkikuchi.program(hypergraph, theta=0.5, threshold=3.0, seed=1, **options).circuits[0]
    traced, counted = traced_counts(block), cost(block)
    names = ("qubits", "toffoli", "t", "rotations", "measurements")
    assert [traced[name] for name in names] == [getattr(counted, name) for name in names]
    assert min(counted.toffoli, counted.rotations, counted.measurements) > 100


def test_erasure_measures_and_keeps_the_state():
    load = Load(Erase(lookup(6), Tuning()))
    spread = [ry(1 + wire / 7)(wire) for wire in range(6)]
    used = [load(range(12)), gates.phase(0.4)(8), load.adjoint()(range(12))]
    block = Circuit("Use", {"x": 12}, spread + used * 3)
    assert Exported().simulate(block).distance(simulate(block)) < 1e-12
    assert traced_counts(block)["measurements"] == 6 * 62 + 3 * 6  # each AND, and the erased data


def test_angles_near_a_t_gate_are_counted_alike():
    angles = [k * pi / 4 + error for k in range(-17, 18) for error in (0, 4e-16, 1e-14)]
    block = Circuit("Turns", {"x": 1}, [make(angle)(0) for angle in angles for make in (ry, gates.phase)])
    traced, counted = traced_counts(block), cost(block)
    assert (traced["t"], traced["rotations"]) == (counted.t, counted.rotations)


def test_qir_lists_the_gates_on_the_same_qubits():
    block = Circuit("Both", {"x": 12}, [lookup(5)(range(11, 0, -1)), When(4, 3, X)(range(5))])
    calls = re.findall(r"call void @__quantum__qis__(\w+?)__body\((.*)\)", to_qir(block))
    listed = [(name, tuple(map(int, re.findall(r"i64 (\d+)", operands)))) for name, operands in calls]
    names = {"and": "ccx", "unand": "ccx"}
    assert listed == [(names.get(gate.kind.value, gate.kind.value), wires) for gate, wires in flatten(block)]


@pytest.mark.parametrize("profile", PROFILES)
def test_qir_measures_the_chosen_wires(profile):
    from qdk.simulation import run_qir

    table = lookup(5, width=3)
    block = Circuit("Read", {"x": 8}, [X(0), H(1), X(3), table(range(8))])
    shots = run_qir(to_qir(block, profile, measured=[5, 6, 7, 1]), shots=6, type="cpu", seed=1)
    found = {sum(int(bit == qdk.Result.One) << i for i, bit in enumerate(shot)) for shot in shots}
    assert found == {table.table.values[9, 0], 8 + table.table.values[11, 0]}


def test_only_the_adaptive_profile_keeps_loops():
    block = Repeat(every_gate(12), 10**9)
    assert len(to_qir(block, "Adaptive")) < 200_000
    with pytest.raises(TooLarge, match="Base profile would list"):
        to_qir(block)


@pytest.mark.parametrize("options", [{"profile": "Full"}, {"measured": [2]}, {"measured": [0, 0]}])
def test_bad_qir_options(options):
    with pytest.raises(InputError):
        to_qir(CX, **options)


@pytest.mark.parametrize("use", [to_qsharp, to_qir, traced_counts, Backend().simulate])
def test_too_long_is_refused_before_expansion(use):
    with pytest.raises(TooLarge):  # expanding a table's shape would raise a plain InputError
        use(Lookup(Table(30, 10**9), (8,)))
    with pytest.raises(TooLarge):
        use(Repeat(X, 2**63))


@pytest.mark.parametrize(("amplitudes", "reason"), [(10**12, "GiB"), (10**6, "minutes")])
def test_too_many_amplitudes_are_refused(amplitudes, reason):
    with pytest.raises(TooLarge, match=reason):
        Backend().require_fit(Repeat(H, 10**6), Workload(amplitudes))


def test_telemetry_is_off_by_default():
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    # os._exit skips the hook that would send telemetry, were it on.
    check = "import os, qkikuchi_qsharp, qdk.telemetry as t; os._exit(7 + t.TELEMETRY_ENABLED)"
    assert subprocess.run([sys.executable, "-c", check], env=environment).returncode == 7
