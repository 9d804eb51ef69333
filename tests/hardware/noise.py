"""What Google's own noise model does to a compiled circuit, by density matrix."""

import cirq
import cirq_google
import numpy as np
from cirq_google.engine.virtual_engine_factory import load_device_noise_properties


def simulated_fidelity(circuit, processor="willow_pink"):
    """The overlap of the noisy state with the ideal one, after the model's readout channels too."""
    noise = cirq_google.NoiseModelFromGoogleNoiseProperties(load_device_noise_properties(processor))
    qubits = sorted(circuit.all_qubits())
    noisy = circuit.with_noise(noise)
    measurement = next(index for index, moment in enumerate(noisy) if cirq.is_measurement(moment))
    density = (
        cirq.DensityMatrixSimulator().simulate(noisy[:measurement], qubit_order=qubits).final_density_matrix
    )
    ideal = circuit[:-1].final_state_vector(qubit_order=qubits)
    return float(np.real(ideal.conj() @ density @ ideal))
