"""Google's noisy virtual processors, which run here and need no account: google-virtual:ID."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import cirq
from cirq_google.engine import virtual_engine_factory as factory

from qkikuchi.errors import InputError
from qkikuchi.execution.capacity import require_state_vector
from qkikuchi.execution.providers import Counts, Executable, Machine, Origin, require_known_options
from qkikuchi.ir.block import Block
from qkikuchi.ir.cost import Cost
from qkikuchi_cirq.native import compile_for_grid, counts_of, grid_machine
from qkikuchi_cirq.placement import CalibratedGrid
from qkikuchi_cirq.simulators import CIRQ, QSIM

_DENSITY_MATRIX_QUBITS = 10  # up to here, one density matrix is quicker than a trajectory for each shot


class VirtualProcessor:
    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        require_known_options(options)
        if name not in (known := factory.list_virtual_processors()):
            raise InputError(f"There is no virtual processor named {name!r}. Try one of: {', '.join(known)}.")
        self.name = name
        device, noise = (
            factory.create_device_from_processor_id(name),
            factory.load_device_noise_properties(name),
        )
        self.grid = CalibratedGrid(device, noise)

    def machine(self) -> Machine:
        return grid_machine(self.grid, Origin.VIRTUAL, paid=False)

    def compile(self, block: Block, measured: Sequence[int], shots: int) -> Executable:
        executable = compile_for_grid(self.grid, block, measured)
        if executable.qubits > _DENSITY_MATRIX_QUBITS:
            # Every qubit meets a noise channel in every moment of every shot.
            work = Cost(executable.qubits, gates=shots * len(executable.payload) * executable.qubits)
            simulator = QSIM if find_spec("qsimcirq") else CIRQ
            name = f"the virtual processor, for {shots:,} shots,"
            require_state_vector(work, name, simulator.bytes_per_amplitude, simulator.updates_per_second / 10)
        return executable

    def sample(self, executable: Executable, shots: int, seed: int) -> Counts:
        simulator = cirq.DensityMatrixSimulator if executable.qubits <= _DENSITY_MATRIX_QUBITS else None
        engine = factory.create_default_noisy_quantum_virtual_machine(self.name, simulator, seed=seed)
        return counts_of(engine.get_sampler(self.name).run(executable.payload, repetitions=shots))
