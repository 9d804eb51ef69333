"""The plan's two promises, against its exact response and against this instance."""

import numpy as np

from qkikuchi.algorithm.emulator import Emulation, any_of
from qkikuchi.algorithm.plan import Plan
from qkikuchi.verification.report import Check

_ROUNDING = 1e-9


def promise_checks(plan: Plan, emulation: Emulation, top_eigenvalue: float) -> list[Check]:
    leak = _responses(plan, plan.threshold, -plan.alpha).max()
    false_alarms = [any_of([plan.amplification.success(leak)] * plan.repetitions)]
    if top_eigenvalue <= plan.threshold:
        false_alarms.append(emulation.p_planted)

    least = plan.min_overlap * _responses(plan, plan.planted_from, plan.alpha).min()
    misses = [1 - plan.amplification.success(mass) for mass in np.geomspace(max(least, 1e-300), 1, 500)]
    if emulation.overlap >= plan.min_overlap:
        misses.append(1 - emulation.p_planted)
    promises = [
        ("promise 1: no false alarm", max(false_alarms), plan.false_alarm),
        ("promise 2: no miss", max(misses), plan.miss),
    ]
    # A plan that was set by hand may promise nothing worth checking. Its notes say so.
    return [
        Check(name, error, max(plan.delta, bound) + _ROUNDING)
        for name, error, bound in promises
        if bound < 0.99
    ]


def _responses(plan: Plan, edge: float, far: float) -> np.ndarray:
    """Acceptance from `edge` to `far`, sampled finely near the edge, where the side lobes are tallest."""
    start, end = np.arccos(edge / plan.alpha), np.arccos(far / plan.alpha)
    lobes = min(abs(end - start), 16 * np.pi / plan.filter.steps)
    near = start + np.sign(end - start) * np.linspace(0, lobes, 128)
    return plan.filter.response(np.cos(np.concatenate([near, np.linspace(start, end, 64)])))
