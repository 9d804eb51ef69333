"""Choose a processor's qubits for a circuit, and estimate its fidelity there, from calibration data."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest
from math import prod

import cirq
import networkx as nx
import numpy as np
from cirq_google import GoogleNoiseProperties

_BEAM = 300
_ROUTED = 3  # times dearer than a native gate, for each step between qubits that are not neighbours


@dataclass(frozen=True)
class CalibratedGrid:
    """A device, with only those qubits and pairs that its calibration covers."""

    device: cirq.Device
    noise: GoogleNoiseProperties

    @cached_property
    def entangler(self) -> type[cirq.Gate]:
        """CZ, unless only the square root of iSWAP is calibrated."""
        calibrated = {operation.gate_type for operation in self.noise.gate_pauli_errors}
        return cirq.CZPowGate if cirq.CZPowGate in calibrated else cirq.ISwapPowGate

    @cached_property
    def graph(self) -> nx.Graph:
        """Each edge has the `error` of its two-qubit gate."""
        assert self.device.metadata is not None
        noise, pairs, graph = self.noise, self.device.metadata.nx_graph, nx.Graph()
        known = noise.t1_ns.keys() & noise.tphi_ns.keys() & noise.readout_errors.keys()
        for operation, error in noise.gate_pauli_errors.items():
            pair = operation.qubits
            if operation.gate_type is self.entangler and known.issuperset(pair) and pairs.has_edge(*pair):
                graph.add_edge(*pair, error=error)
        return graph.subgraph(max(nx.connected_components(graph), key=len)).copy()

    @property
    def good_pair_error(self) -> float:
        return float(np.quantile([error for *_, error in self.graph.edges(data="error")], 0.1))

    def place(self, circuit: cirq.Circuit) -> dict[cirq.Qid, cirq.Qid]:
        """The connected patch with the least expected error that a beam search finds, a qubit at a time."""
        logical, physical = sorted(circuit.all_qubits()), sorted(self.graph)
        gates = Counter(frozenset(op.qubits) for op in circuit.all_operations() if len(op.qubits) == 2)
        neighbours = nx.to_numpy_array(self.graph, physical, weight=None) > 0
        pair_error = nx.floyd_warshall_numpy(self.graph, physical, "error") * np.where(neighbours, 1, _ROUTED)
        nanoseconds = len(circuit) * self.noise.gate_times_ns[self.entangler]
        own_error = np.array(
            [self._readout_error(q) + self._idle_error(q, nanoseconds / 2) for q in physical]
        )
        beam: list[tuple[float, list[int]]] = [(0.0, [])]
        for count, qubit in enumerate(logical):
            shared = np.array([gates[frozenset((qubit, other))] for other in logical[:count]])
            grown = []
            for error, patch in beam:
                added = error + own_error + shared @ pair_error[patch]
                free = neighbours[patch].any(axis=0) if patch else np.ones(len(physical), bool)
                free[patch] = False
                grown += [(added[site], [*patch, site]) for site in np.flatnonzero(free).tolist()]
            beam = nsmallest(_BEAM, grown)
        return {qubit: physical[site] for qubit, site in zip(logical, beam[0][1], strict=True)}

    def fidelity(self, circuit: cirq.Circuit) -> float:
        """The chance of no error in any gate, any wait between gates or any readout."""
        errors: list[float] = []
        started: set[cirq.Qid] = set()
        for moment in circuit:
            nanoseconds = max(self.noise.gate_times_ns.get(type(op.gate), 0) for op in moment if op.gate)
            for op in moment:
                if cirq.is_measurement(op):
                    errors += map(self._readout_error, op.qubits)
                else:
                    identifier = cirq.OpIdentifier(type(op.gate), *op.qubits)  # type: ignore[arg-type]
                    errors.append(self.noise.gate_pauli_errors.get(identifier, 0.0))
            if not cirq.is_measurement(moment):
                errors += (self._idle_error(qubit, nanoseconds) for qubit in started - moment.qubits)
            started |= moment.qubits
        return float(prod(1 - error for error in errors))

    def _readout_error(self, qubit: cirq.Qid) -> float:
        return float(np.mean(self.noise.readout_errors[qubit]))

    def _idle_error(self, qubit: cirq.Qid, nanoseconds: float) -> float:
        t1, tphi = self.noise.t1_ns[qubit], self.noise.tphi_ns[qubit]
        return cirq.qis.decoherence_pauli_error(t1, tphi, nanoseconds)
