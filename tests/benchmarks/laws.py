"""Hold the null-edge and overlap laws against the emulator, at the weakest signal that each level detects.

Then hold the null edge's law, and the lower one that the classical side gets, against null draws.

Usage: python tests/benchmarks/laws.py
"""

import sys
from pathlib import Path

import numpy as np

from qkikuchi import HSBM, kikuchi
from qkikuchi.classical.lanczos import top_eigenvalue
from qkikuchi.resources.instance import Instance
from qkikuchi.resources.laws import Spectrum

sys.path.insert(0, str(Path(__file__).parents[1]))
from law_checks import law_margins

EDGES = [
    *[
        (100, 4, 2, 0.3, 2),
        (100, 4, 2, 0.001, 6),
        (200, 4, 2, 1e-4, 4),
        (26, 4, 4, 0.3, 15),
        (40, 4, 4, 0.3, 4),
    ],
    *[(40, 4, 4, 0.001, 4), (60, 4, 4, 0.1, 1), (20, 4, 6, 0.3, 6), (26, 4, 6, 0.3, 2), (20, 4, 8, 0.3, 4)],
    *[(22, 4, 8, 0.3, 1), (20, 4, 10, 0.3, 2), (16, 6, 6, 0.3, 4)],
]

print("  n  level  k  samples  least threshold/null  overlap/planned (least, median)  least P(planted)")
for n, level, samples in ((32, 4, 10), (18, 8, 6)):
    for k in (2, 3):
        null, overlap, p_planted = law_margins(n, level, k, samples).T
        print(
            f"{n:3} {level:6} {k:2} {samples:8} {null.min():21.3f} {overlap.min():24.1f}, "
            f"{np.median(overlap):6.1f} {p_planted.min():17.4f}",
            flush=True,
        )

print("\n  n  order  level  density  measured/law  measured/lower law  largest/threshold")
rng = np.random.default_rng(0)
for n, order, level, theta, samples in EDGES:
    law = Spectrum(Instance.hsbm(n, order, 2, theta, None), level)
    nulls = (
        kikuchi(HSBM(n, order, 2, theta, 0).sample(seed), level, theta, np.float32) for seed in range(samples)
    )
    edges = np.array([top_eigenvalue(null, rng, 3e-3).value for null in nulls])
    print(
        f"{n:3} {order:6} {level:6} {theta:8} {edges.mean() / law.null_edge:13.3f} "
        f"{edges.mean() / law.least_null_edge:19.3f} {edges.max() / law.threshold:18.3f}",
        flush=True,
    )
