"""What our own tuned classical method pays, at the quantum level and at the cheapest level that works.

Every doubt goes the classical side's way: it gets the strongest reading of the signal, the lowest of the
null edge, and needs no gap between them.
"""

from dataclasses import dataclass
from math import acosh, ceil, log

from qkikuchi.classical.kernel.method import Method
from qkikuchi.resources.instance import Instance
from qkikuchi.resources.laws import Spectrum

_MOST_PRODUCTS = 100
_LANCZOS_VECTORS = 3
_FLOAT32_BYTES = 4


@dataclass(frozen=True)
class Solve:
    """One float32 eigenvalue solve. Null draws are left out, as the quantum side's are."""

    level: int
    flops: int
    bytes: int
    detects: bool


@dataclass(frozen=True)
class ClassicalCost:
    flops: int
    bytes: int
    best_level: int
    best_level_flops: int
    best_level_bytes: int


def classical_cost(instance: Instance, level: int) -> ClassicalCost:
    solves = classical_solves(instance, level, level)
    same = solves[-1]
    best = min((solve for solve in solves if solve.detects), key=lambda solve: solve.flops, default=same)
    return ClassicalCost(same.flops, same.bytes, best.level, best.flops, best.bytes)


def classical_solves(instance: Instance, quantum_level: int, highest: int) -> list[Solve]:
    """Each level up to `highest`. With no stated signal, it faces the one that the quantum plan is for."""
    bias = instance.signal.most if instance.signal else Spectrum(instance, quantum_level).weakest_bias
    return [_solve(Spectrum(instance, level), bias) for level in range(instance.order // 2, highest + 1)]


def _solve(spectrum: Spectrum, bias: float) -> Solve:
    instance, level, n = spectrum.instance, spectrum.level, spectrum.instance.vertices
    method = Method(n, instance.order // 2, min(level, n - level), instance.edges, instance.problem != "xor")
    margin, products = spectrum.planted_eigenvalue(bias) / spectrum.least_null_edge, _MOST_PRODUCTS
    if margin > 1:  # Lanczos, from a random start of overlap 1 / rows
        products = min(ceil(log(method.rows) / 2 / acosh(margin)) + 1, _MOST_PRODUCTS)
    memory = max(method.memory(_FLOAT32_BYTES, cores=1), _FLOAT32_BYTES * _LANCZOS_VECTORS * method.rows)
    return Solve(level, products * method.flops, memory, margin > 1)
