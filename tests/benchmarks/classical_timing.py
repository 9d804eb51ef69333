"""Time reading and the classical test, on generated inputs and on any files given.

Usage: python tests/benchmarks/classical_timing.py [FILE ...]
"""

import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np

from qkikuchi.classical.detection import classical_test
from qkikuchi.hypergraph.read import read
from qkikuchi.models.hsbm import HSBM


def time_test(name, hypergraph):
    start = perf_counter()
    test = classical_test(hypergraph, seed=0)
    print(
        f"{name}: {perf_counter() - start:.1f} s, level {test.level}, {test.verdict}, "
        f"p = {test.p_value:.4f}, marginal order {test.marginal_order}"
    )


def time_reading(vertices, spelling):
    edges = np.random.default_rng(0).integers(vertices, size=4_000_000)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.csv")
        path.write_text((",".join([spelling] * 4) + "\n") * 1_000_000 % tuple(edges.tolist()))
        start = perf_counter()
        hypergraph = read(path)
        print(f"reading ids like {spelling % 7}: {perf_counter() - start:.1f} s, {hypergraph}")


for file in sys.argv[1:]:
    time_test(Path(file).name, read(file))
if not sys.argv[1:]:
    for n in (12, 20, 32):
        time_test(f"null on {n} vertices", HSBM(n, 4, 2, 0.3, 0).sample(0))
    for vertices, spelling in ((1000, "%d"), (100_000, "%d"), (100_000, "user%d"), (1_000_000, "%d")):
        time_reading(vertices, spelling)
