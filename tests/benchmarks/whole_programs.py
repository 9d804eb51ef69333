"""Whole order-4, level-4 programs at n=7 on an SDK's own simulator, on a noise-free instance and on noise.

Usage: python tests/benchmarks/whole_programs.py pennylane|cirq|qsharp|simulator polynomial|phase
"""

import sys
import time

import qkikuchi

backend, kind = sys.argv[1:]
PLAN = {"threshold": 12.3, "gap": 0.45, "delta": 0.1, "min_overlap": 0.99, "rounds": 0}
for name, epsilon in (("planted", 4), ("null", 0)):
    start, cpu_start = time.perf_counter(), time.process_time()
    hypergraph = qkikuchi.HSBM(7, 4, 2, 0.5, epsilon).sample(1)
    options = {"level": 4, "theta": 0.5, "seed": 1, "encoding": "occupation", "filter": kind}
    run = qkikuchi.detect(hypergraph, backend=backend, **options, **PLAN).quantum
    print(
        f"{backend}, {kind}, {name}: P(planted) = {run.p_planted:.4f} on {run.qubits} qubits, "
        f"verified {run.verified}, "
        f"{time.perf_counter() - start:.0f} s ({time.process_time() - cpu_start:.0f} s of CPU)",
        flush=True,
    )
