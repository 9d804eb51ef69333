"""How often the classical test calls a hypergraph without communities planted.

Usage: python tests/benchmarks/false_alarms.py [--sigma S] [--n N] [--sizes 4 ...] [--density D] [--trials T]
"""

import argparse
import sys
from functools import partial
from pathlib import Path

import numpy as np

from qkikuchi import recover
from qkikuchi.classical.detection import classical_test

sys.path.insert(0, str(Path(__file__).parents[1]))
from instances import lognormal_null

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--sigma", type=float, default=0.4, help="spread of the log-normal weights; 0 is even")
parser.add_argument("--n", type=int, default=14)
parser.add_argument("--sizes", type=int, nargs="+", default=[4])
parser.add_argument("--density", type=float, default=0.2)
parser.add_argument("--level", type=int)
parser.add_argument("--null")
parser.add_argument("--trials", type=int, default=200)
parser.add_argument("--recover", action="store_true", help="test recover, at significance 0.05")
options = parser.parse_args()

test = partial(recover, significance=0.05) if options.recover else classical_test
p_values = []
for seed in range(options.trials):
    rng = np.random.default_rng([1, seed])
    hypergraph = lognormal_null(options.n, options.sizes, options.density, options.sigma, rng)
    p_values.append(test(hypergraph, level=options.level, null=options.null, seed=seed).p_value)
for significance in (0.05,) if options.recover else (0.01, 0.05):
    alarms = sum(p <= significance for p in p_values)
    print(f"significance {significance}: {alarms} of {options.trials} nulls called planted")
