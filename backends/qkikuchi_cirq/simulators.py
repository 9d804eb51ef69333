"""The two state-vector simulators. Each takes a flat circuit and its qubits, most significant first."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod

import cirq
import numpy as np
from threadpoolctl import threadpool_info

_FUSED_QUBITS = 4  # qsim's default of 2 leaves every Toffoli a pass of its own over the state
_THREADED_QUBITS = 20  # below this, threads spend longer meeting than working


@dataclass(frozen=True)
class StateVectorSimulator:
    name: str
    run: Callable[[cirq.Circuit, list[cirq.LineQubit]], np.ndarray]
    bytes_per_amplitude: int  # with the copies that reading the state makes
    updates_per_second: float


def _run_qsim(circuit: cirq.Circuit, order: list[cirq.LineQubit]) -> np.ndarray:
    import qsimcirq

    options = qsimcirq.QSimOptions(
        max_fused_gate_size=_FUSED_QUBITS,
        cpu_threads=_openmp_threads() if len(order) >= _THREADED_QUBITS else 1,
        denormals_are_zeros=True,
    )
    simulator = qsimcirq.QSimSimulator(options, seed=0)  # or it would draw from NumPy's global generator
    gates, phase = _split_phase(circuit)
    _, vector, _ = simulator.simulate_into_1d_array(gates, qubit_order=order)
    vector *= phase
    return vector


def _split_phase(circuit: cirq.Circuit) -> tuple[cirq.Circuit, complex]:
    """qsim has no gate for a global phase, so it is kept apart and in double precision."""
    phases = list(circuit.findall_operations_with_gate_type(cirq.GlobalPhaseGate))
    moments = list(circuit)
    for index, _, _ in phases:
        moments[index] = cirq.Moment(operation for operation in moments[index] if operation.qubits)
    return cirq.Circuit(moments), prod(complex(gate.coefficient) for _, _, gate in phases)


def _openmp_threads() -> int:
    """The cores that this process may use, or fewer if OMP_NUM_THREADS says so. qsim would ignore it."""
    return min((pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"), default=1)


def _run_cirq(circuit: cirq.Circuit, order: list[cirq.LineQubit]) -> np.ndarray:
    simulator = cirq.Simulator(dtype=np.complex128, split_untangled_states=False)
    return simulator.simulate(circuit, qubit_order=order).final_state_vector


QSIM = StateVectorSimulator("qsim", _run_qsim, 24, 3e9)
CIRQ = StateVectorSimulator("cirq.Simulator", _run_cirq, 80, 2e8)
