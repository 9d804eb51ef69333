"""Hold the null-edge and overlap laws against the emulator, at the weakest signal that each level detects.

Usage: python tests/benchmarks/laws.py
"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
from law_checks import law_margins

print("  n  level  k  samples  least threshold/null  overlap/planned (least, median)  least P(planted)")
for n, level, samples in ((32, 4, 10), (18, 8, 6)):
    for k in (2, 3):
        null, overlap, p_planted = law_margins(n, level, k, samples).T
        print(
            f"{n:3} {level:6} {k:2} {samples:8} {null.min():21.3f} {overlap.min():24.1f}, "
            f"{np.median(overlap):6.1f} {p_planted.min():17.4f}",
            flush=True,
        )
