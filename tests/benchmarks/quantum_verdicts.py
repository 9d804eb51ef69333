"""The emulated P(planted) of default programs, on noise and on planted instances.

Usage: python tests/benchmarks/quantum_verdicts.py even | uneven | planted | noise-free [TRIALS]
"""

import sys
from pathlib import Path

import numpy as np

import qkikuchi
from qkikuchi.algorithm.emulator import emulate

sys.path.insert(0, str(Path(__file__).parents[1]))
from instances import lognormal_null

CASES = {
    "even": (200, lambda rng: lognormal_null(14, 4, 0.2, 0.0, rng), {"significance": 0.05}),
    "uneven": (200, lambda rng: lognormal_null(14, 4, 0.2, 0.4, rng), {"significance": 0.05}),
    "planted": (10, qkikuchi.HSBM(26, 4, 2, 0.3, 0.32).sample, {}),
    "noise-free": (10, qkikuchi.HSBM(12, 4, 2, 0.5, 4).sample, {"level": 8}),
}

trials, sample, options = CASES[sys.argv[1]]
found = []
for seed in range(int(sys.argv[2]) if len(sys.argv) > 2 else trials):
    found.append(
        emulate(qkikuchi.program(sample(np.random.default_rng([2, seed])), seed=seed, **options)).p_planted
    )
print(
    f"{sys.argv[1]}: P(planted) has mean {np.mean(found):.4f} and minimum {min(found):.4f}, "
    f"and is above one half on {sum(p > 0.5 for p in found)} of {len(found)}."
)
