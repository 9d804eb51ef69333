"""What our own tuned classical method pays, at the quantum level and at the lowest level that works."""

from dataclasses import dataclass
from math import acosh, ceil, comb, log

import numpy as np

from qkikuchi.classical.operator import product_cost
from qkikuchi.resources.instance import Instance
from qkikuchi.resources.laws import Spectrum

_MOST_PRODUCTS = 100
_LANCZOS_VECTORS = 3


@dataclass(frozen=True)
class ClassicalCost:
    """One float32 eigenvalue solve. Null draws are left out, as the quantum side's are."""

    flops: int
    bytes: int
    best_level: int
    best_level_flops: int
    best_level_bytes: int


def classical_cost(instance: Instance, level: int) -> ClassicalCost:
    best = level
    if instance.signal is not None:
        levels = range(instance.order // 2, level + 1)
        best = next((low for low in levels if Spectrum(instance, low).classically_detectable), level)
    return ClassicalCost(*solve_cost(instance, level), best, *solve_cost(instance, best))


def solve_cost(instance: Instance, level: int) -> tuple[int, int]:
    """Floating-point operations and bytes of memory."""
    flops, memory = product_cost(instance.vertices, instance.order, level, instance.edges, np.float32)
    rows, spectrum, products = comb(instance.vertices, level), Spectrum(instance, level), _MOST_PRODUCTS
    if instance.signal is not None and spectrum.classically_detectable:
        growth = acosh(spectrum.planted_eigenvalue(instance.signal.most) / spectrum.null_edge)
        products = min(
            ceil(log(rows) / 2 / growth) + 1, _MOST_PRODUCTS
        )  # a random start has overlap 1 / rows
    return products * flops, max(memory, 4 * _LANCZOS_VECTORS * rows)
