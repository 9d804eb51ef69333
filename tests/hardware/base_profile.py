"""Sample Base-profile QIR from one state vector. qdk's simulator would rerun it for each shot."""

import re

import numpy as np
from pennylane_lightning.lightning_qubit_ops import StateVectorC128

GATES = {"h": "Hadamard", "cx": "CNOT", "ccx": "Toffoli"} | {axis: f"Pauli{axis.upper()}" for axis in "xyz"}


def shots_of(qir, shots):
    qubits = int(re.search(r'"required_num_qubits"="(\d+)"', qir)[1])
    state, measured = StateVectorC128(qubits), []
    for name, form, arguments in re.findall(r"call void @__quantum__qis__(\w+?)__(body|adj)\((.*)\)", qir):
        wires = [int(wire or 0) for wire in re.findall(r"%Qubit\* (?:null|inttoptr \(i64 (\d+))", arguments)]
        if name.startswith("m"):
            measured += wires
        else:
            assert not measured
            angles = [float(angle) for angle in re.findall(r"double ([^,]+)", arguments)]
            getattr(state, GATES.get(name, name.upper()))(wires, form == "adj", angles)
    state.getState(amplitudes := np.zeros(2**qubits, complex))
    outcomes = np.random.default_rng(1).choice(2**qubits, shots, p=abs(amplitudes) ** 2)
    return [[outcome >> (qubits - 1 - wire) & 1 for wire in measured] for outcome in outcomes.tolist()]
