"""The witness on a noisy virtual processor: python tests/benchmarks/witness.py [growth|fidelity] [PROCESSOR]

No hardware is used. Instances are noise-free: a 4-set is an edge if it meets the first community evenly.
"""

import os
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import qkikuchi
from qkikuchi.api.experiments import witness
from qkikuchi.api.request import Request
from qkikuchi.execution.providers import load_provider
from qkikuchi.progress import silent

sys.path.insert(0, str(Path(__file__).parent.parent))

from hardware.noise import simulated_fidelity


def planted(n):
    return qkikuchi.Hypergraph(
        [s for s in combinations(range(n), 4) if sum(v < n // 2 for v in s) % 2 == 0], n
    )


def growth(processor):
    print("| n | level | CZ | expected fidelity | energy | ideal | kept | corrected | null | p |")
    for n, level in [(n, 4) for n in range(6, 13)]:
        job = qkikuchi.run(
            planted(n),
            f"google-virtual:{processor}",
            level=level,
            theta=0.5,
            shots=4000,
            seed=1,
            force=True,
        )
        flight, r = job.preflight, job.result
        print(
            f"| {n} | {level} | {flight.two_qubit_gates} | {flight.expected_fidelity:.2g} "
            f"| {r.energy:.2f} ± {r.standard_error:.2f} | {r.ideal_energy:.4g} "
            f"| {r.energy / r.ideal_energy:.0%} "
            f"| {r.corrected_energy:.2f} | {r.null_mean:.1f} ± {r.null_deviation:.1f} | {r.p_value:.2g} |"
            f" verified: {job.verified}",
            flush=True,
        )


def fidelity(processor):
    print("| n | level | CZ | pre-flight | density matrix | ratio |")
    provider = load_provider(f"google-virtual:{processor}")
    for n, level in [(6, 4), (8, 6), (7, 4), (8, 4)]:
        built = witness(Request.of(planted(n), {"level": level, "theta": 0.5, "seed": 1}), silent)
        compiled = provider.compile(built.circuits[0], built.measured, 1)
        simulated = simulated_fidelity(compiled.payload, processor)
        print(
            f"| {n} | {level} | {compiled.two_qubit_gates} | {compiled.fidelity:.3f} | {simulated:.3f} "
            f"| {simulated / compiled.fidelity:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_DATA_HOME"]:
        table = {"growth": growth, "fidelity": fidelity}[sys.argv[1] if sys.argv[1:] else "growth"]
        table(sys.argv[2] if sys.argv[2:] else "willow_pink")
