"""How the significance is shared between the two tests, and how many draws each can afford.

Costs are nominal seconds worked out from sizes, so that a result never depends on the clock.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import comb

from qkikuchi.classical.draws import draws_to_reach
from qkikuchi.classical.operator import product_cost
from qkikuchi.classical.sizes import Sizes
from qkikuchi.errors import InputError
from qkikuchi.hypergraph.checks import require_whole_number
from qkikuchi.hypergraph.hypergraph import Hypergraph

# A pairwise signal is usually plain when it is there at all, so the full order gets most of the significance.
PAIRWISE_SHARE = Fraction(1, 5)

_FEWEST_DRAWS = 125
_FULL_ORDER_SECONDS = 200
_PAIRWISE_SECONDS = 1000  # these draws mostly stop early, and their bound is the weaker
_PRODUCTS_PER_SOLVE = 40
_SECONDS_PER_DRAW = 1e-3
_SECONDS_PER_FLOP = 1e-11
_SECONDS_PER_ROW = 1e-8
_SECONDS_PER_INCIDENCE = 2e-7


@dataclass(frozen=True)
class Allowance:
    """One test's part of the significance. No draws means that a bound stands in for them."""

    share: Fraction
    significance: Fraction
    draws: int


def allowances(
    hypergraph: Hypergraph, sizes: Sizes, theta: float | None, significance: float, draws: int | None
) -> tuple[Allowance, Allowance | None]:
    """For the full order and the pairwise marginal. A graph is its own marginal, and is tested once."""
    if not 0 < significance < 1:
        raise InputError(f"The significance must lie between 0 and 1, not at {significance}. Try 0.01.")
    total = Fraction(str(significance))  # as the decimal that was typed, so that p = 0.01 meets 0.01
    share = PAIRWISE_SHARE if max(hypergraph.sizes) > 2 else Fraction(0)
    full = _allowance(1 - share, total, _full_order_seconds(sizes, theta) / _FULL_ORDER_SECONDS)
    if draws is not None:
        fewest = draws_to_reach(full.significance) - 1
        require_whole_number(f"At significance {significance}, the number of draws", draws, max(fewest, 1))
        full = Allowance(full.share, full.significance, draws)
    if not share:
        return full, None
    incidences = sum(size * edges for size, edges in hypergraph.sizes.items())
    return full, _allowance(share, total, _draw_seconds(incidences) / _PAIRWISE_SECONDS)


def _allowance(share: Fraction, significance: Fraction, part_of_budget_per_draw: float) -> Allowance:
    draws = max(_FEWEST_DRAWS, draws_to_reach(share * significance))
    return Allowance(share, share * significance, draws if draws <= 1 / part_of_budget_per_draw else 0)


def _full_order_seconds(sizes: Sizes, theta: float | None) -> float:
    n = sizes.tensor.vertices
    edges = sizes.edges if theta is None else round(theta * comb(n, sizes.order))
    flops = product_cost(n, sizes.order, sizes.level, edges)[0]
    product = flops * _SECONDS_PER_FLOP + comb(n, sizes.level) * _SECONDS_PER_ROW
    return _PRODUCTS_PER_SOLVE * product + _draw_seconds(edges * sizes.order)


def _draw_seconds(incidences: int) -> float:
    return _SECONDS_PER_DRAW + incidences * _SECONDS_PER_INCIDENCE
