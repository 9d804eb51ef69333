"""How hard to amplify each stage of the guide's projection."""

from math import sqrt

from qkikuchi.algorithm.guide import Projection
from qkikuchi.algorithm.plan import stages, sure_projection
from qkikuchi.circuits.amplification import Schedule
from qkikuchi.resources.laws import Spectrum

_MISSES = (0.6, 0.3, 0.1, 0.03)
_MERGE_TOFFOLIS = 40  # times the size squared, roughly: it only ranks schedules


def cheapest_projection(spectrum: Spectrum, factor_toffolis: int, filter_toffolis: float) -> Projection:
    """A stage need not be sure: the outer amplification lifts what is left, but pays for the filter too."""
    order, level = spectrum.instance.order, spectrum.level
    tree, sure = stages(order, level), sure_projection(spectrum.instance.at(level))

    def expense(projection: Projection) -> float:
        toffolis: dict[int, float] = {}
        for size, halves in tree.items():
            once = sum(toffolis.get(half, factor_toffolis) for half in halves) + _MERGE_TOFFOLIS * size**2
            toffolis[size] = projection[size].calls * once
        return (toffolis[level] + filter_toffolis) / sqrt(spectrum.overlap(projection) + 1e-300)

    best = dict(sure)
    for size in 2 * list(tree):
        rounds = sorted({round(1.5 * sure[size].rounds * 0.75**step) for step in range(16)})
        options = ({**best, size: Schedule(count, miss)} for count in rounds for miss in _MISSES)
        best = min(options, key=expense)
    return best
