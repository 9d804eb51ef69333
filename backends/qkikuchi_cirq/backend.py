"""Run blocks on qsim where it is installed and precise enough, and otherwise on cirq.Simulator."""

from importlib.util import find_spec

import cirq
import numpy as np

from qkikuchi.execution.capacity import require_state_vector
from qkikuchi.execution.protocols import Workload
from qkikuchi.ir.block import Block
from qkikuchi.ir.cost import Cost, cost
from qkikuchi.ir.state import State
from qkikuchi_cirq import lowering
from qkikuchi_cirq.simulators import CIRQ, QSIM, StateVectorSimulator

# qsim works in single precision. Permutations are exact in it, but each rotation rounds.
_SAFE_ROTATIONS = 500  # within the tolerance even if every one rounds the same way
_MOST_ROTATIONS = 20_000  # within the tolerance at the rate measured on whole programs
_NARROW = 14  # qubits up to which double precision is about as fast


class Backend:
    name = "cirq"

    def __init__(self, qsim: bool = True) -> None:
        self.qsim = qsim and find_spec("qsimcirq") is not None
        self.tolerance = 1e-4 if self.qsim else 1e-7

    def lower(self, block: Block) -> cirq.Circuit:
        return lowering.lower(block)

    def lower_flat(self, block: Block) -> cirq.Circuit:
        return lowering.lower_flat(block)

    def require_fit(self, block: Block, workload: Workload) -> None:
        self._fitting_simulator(cost(block))

    def simulate(self, block: Block) -> State:
        state = self._fitting_simulator(cost(block)).simulate(lowering.operations(block))
        state.amplitudes /= np.linalg.norm(state.amplitudes)  # most of the rounding error is in the norm
        return state

    def _fitting_simulator(self, counts: Cost) -> StateVectorSimulator:
        most = _SAFE_ROTATIONS if counts.qubits <= _NARROW else _MOST_ROTATIONS
        chosen = QSIM if self.qsim and counts.t + counts.rotations <= most else CIRQ
        require_state_vector(counts, chosen.name, chosen.bytes_per_amplitude, chosen.updates_per_second)
        return chosen
