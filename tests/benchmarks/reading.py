"""Time every reader on a million edges of size 4, and as a ratio to the edge list.

Usage: python tests/benchmarks/reading.py
"""

import json
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np

from qkikuchi import Hypergraph, read, write

EDGES, VERTICES = 1_000_000, 100_000


def lines(template, rows):
    return f"{template}\n" * len(rows) % tuple(rows.ravel().tolist())


def timed(build, *arguments, **options):
    start = perf_counter()
    assert build(*arguments, **options) == expected
    return perf_counter() - start


edges = np.random.default_rng(0).integers(1, VERTICES + 1, (EDGES, 4))
pairs = np.column_stack([np.arange(EDGES).repeat(4), edges.ravel()])
expected = Hypergraph(edges)
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    (folder / "edges.csv").write_text(lines("%d,%d,%d,%d", edges))
    (folder / "netlist.hgr").write_text(f"{EDGES} {VERTICES}\n" + lines("%d %d %d %d", edges))
    (folder / "nverts.txt").write_text("4\n" * EDGES)
    (folder / "simplices.txt").write_text(lines("%d", edges.ravel()))
    (folder / "incidence.csv").write_text("edge,node\n" + lines("%d,%d", pairs))
    (folder / "xgi.json").write_text(json.dumps({"edge-dict": dict(enumerate(edges.astype(str).tolist()))}))
    write(expected, folder / "hif.json")
    seconds = {
        file: timed(read, folder / file, "incidence" if file == "incidence.csv" else None)
        for file in ("edges.csv", "netlist.hgr", "nverts.txt", "incidence.csv", "xgi.json", "hif.json")
    }
seconds["array"] = timed(Hypergraph, edges)
for source, taken in seconds.items():
    print(f"{source}: {taken:.1f} s, {taken / seconds['edges.csv']:.1f} times the edge list")
