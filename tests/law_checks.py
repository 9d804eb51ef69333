"""The laws for large sizes, beside what the emulator finds on samples. Ratios above 1 are safe."""

import numpy as np

from qkikuchi import HSBM, kikuchi
from qkikuchi.algorithm.emulator import emulate
from qkikuchi.algorithm.guide import guides
from qkikuchi.algorithm.program import Program
from qkikuchi.classical.lanczos import top_eigenvalue
from qkikuchi.resources.instance import Instance
from qkikuchi.resources.levels import weakest_signal
from qkikuchi.resources.logical import logical_estimate


def law_margins(n, level, k, samples, strength=1.0, theta=0.3):
    """For each sample: threshold over null eigenvalue, overlap over planned overlap, and P(planted)."""
    instance = Instance.hsbm(n, 4, k, theta, 0.01)
    instance = instance.with_signal(strength * weakest_signal(instance, level))
    estimate, rng, rows = logical_estimate(instance, level), np.random.default_rng([n, level, k]), []
    for _ in range(samples):
        null = kikuchi(HSBM(n, 4, k, theta, 0).sample(rng), level, theta, np.float32)
        tensor = kikuchi(HSBM(n, 4, k, theta, instance.signal.value).sample(rng), level, theta).tensor
        drawn = tuple(guides(tensor, level, estimate.plan.repetitions, rng))
        emulated = emulate(Program(tensor, level, estimate.plan, estimate.encoding, drawn))
        null_margin = estimate.plan.threshold / top_eigenvalue(null, rng, 1e-3).value
        rows.append((null_margin, emulated.overlap / estimate.plan.min_overlap, emulated.p_planted))
    return np.array(rows)
