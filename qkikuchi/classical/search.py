"""Find the lowest marginal that carries signal, and its labels, with no more null draws than that takes."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from qkikuchi.classical.budget import full_order_allowance, full_order_seconds, pairwise_allowance
from qkikuchi.classical.calibration import Stream
from qkikuchi.classical.centring import choose_null
from qkikuchi.classical.detection import ClassicalTest, classical_test
from qkikuchi.classical.exchange_bound import OVERWHELMING, exchange_p_value, full_order_gain, pairwise_gain
from qkikuchi.classical.full_order import kikuchi_extremes
from qkikuchi.classical.pairwise import PairwiseTest, layers_of, pairwise_test
from qkikuchi.classical.recovery import Recovered, explains_better, extend, recover_from_pairs, recover_labels
from qkikuchi.classical.sizes import Shape, Sizes, choose_shape, choose_sizes, require_pairs
from qkikuchi.errors import InputError
from qkikuchi.hypergraph.hypergraph import Hypergraph
from qkikuchi.progress import Progress, silent

# Where the full order is worth a look although pairs carry signal: its share of the edges, and its cost.
_LEAST_SHARE = 0.25
_MOST_SECONDS = 2.0
_BOUND_NOTE = "The evidence is overwhelming, so the p-value is a rigorous bound and not from null draws."


@dataclass(frozen=True, eq=False)
class Finding:
    marginal_order: int | None  # None, like `recovered`, where there is no evidence of communities
    p_value: float
    recovered: Recovered | None = field(repr=False)  # over all of the hypergraph's vertices
    shape: Shape | None = field(repr=False)  # the Kikuchi matrix that the answer came from, if any
    notes: tuple[str, ...] = field(repr=False)
    in_pairs: bool = False  # whether the pairwise statistic gave the verdict


@dataclass(eq=False)
class Search:
    """A step runs only when `find` or a plot needs it. The draws are those of `classical_test`."""

    hypergraph: Hypergraph
    communities: int | None
    seed: int
    matrix: dict[str, Any]  # the options of `choose_sizes`
    options: dict[str, Any]  # the rest of `classical_test`'s
    progress: Progress = silent

    def find(self) -> Finding:
        self._check_options()
        layers = layers_of(self.hypergraph)
        pairs = recover_from_pairs(layers, len(self.hypergraph.vertices), self.communities)
        bound = exchange_p_value(layers, pairs.labels, pairwise_gain, Stream.EXCHANGES.of(self.seed))
        if bound <= self._overwhelming:
            return self._in_pairs(pairs, bound, _BOUND_NOTE)
        if self._rejecting_pairwise:
            allowance = pairwise_allowance(self.hypergraph, self.significance)
            source = f"{allowance.draws:,} null draws" if allowance.draws else "a Bernstein bound"
            p_value = float(self._rejecting_pairwise.p_value / allowance.share)
            return self._in_pairs(pairs, p_value, f"The p-value comes from {source} for the pairs.")
        order = self.sizes.order
        recovered, bound = (pairs, 1.0) if order == 2 else self._from_full_order()
        if bound <= self._overwhelming:
            return Finding(order, bound, recovered, self.sizes, (*self.sizes.notes, _BOUND_NOTE))
        test = self.test
        return Finding(
            test.marginal_order, test.p_value, recovered if test.marginal_order else None, test, test.notes
        )

    @cached_property
    def sizes(self) -> Sizes:
        return choose_sizes(self.hypergraph, **self.matrix)

    @cached_property
    def test(self) -> ClassicalTest:
        options = self.matrix | self.options
        return classical_test(self.hypergraph, **options, seed=self.seed, progress=self.progress)

    @property
    def significance(self) -> float:
        return self.options.get("significance", 0.01)

    @cached_property
    def pairwise(self) -> PairwiseTest:
        """With all of its draws."""
        test = vars(self).get("_rejecting_pairwise") or self._pairwise_up_to(Fraction(1))
        assert test is not None
        return test

    @cached_property
    def _rejecting_pairwise(self) -> PairwiseTest | None:
        return self._pairwise_up_to(pairwise_allowance(self.hypergraph, self.significance).significance)

    def _pairwise_up_to(self, ceiling: Fraction) -> PairwiseTest | None:
        allowance = pairwise_allowance(self.hypergraph, self.significance)
        return pairwise_test(
            self.hypergraph, allowance, ceiling, Stream.PAIRWISE.of(self.seed), self.progress
        )

    @property
    def _overwhelming(self) -> float:
        return OVERWHELMING * self.significance

    def _check_options(self) -> None:
        """A bad option is refused even where the search would end before using it."""
        require_pairs(self.hypergraph)
        pairwise_allowance(self.hypergraph, self.significance)
        choose_null(self.matrix.get("null"), self.matrix.get("theta"))
        if (device := self.options.get("device", "cpu")) not in ("cpu", "cuda"):
            raise InputError(f"There is no device {device!r}. Try 'cpu' or 'cuda'.")
        if self.matrix.keys() & {"order", "level"} or "draws" in self.options:
            shape = choose_shape(self.hypergraph, **self.matrix)
            full_order_allowance(self.hypergraph, shape, None, self.significance, self.options.get("draws"))

    def _in_pairs(self, pairs: Recovered, p_value: float, note: str) -> Finding:
        """Unequal communities leak a little of a higher-order signal into pairs, so look there too."""
        if self._full_order_is_worth_a_look():
            whole = self._from_full_order()[0]
            if explains_better(whole, pairs, self.hypergraph.edges_of(self.sizes.order)):
                extended = extend(whole, layers_of(self.hypergraph))
                if np.array_equal(extended.labels < 0, whole.labels < 0):
                    extended = replace(extended, matrix=whole.matrix)
                better = f"Order {self.sizes.order} gave likelier labels than pairs did."
                return Finding(
                    2, p_value, extended, self.sizes, (*self.sizes.notes, note, better), in_pairs=True
                )
        used = "The labels come from the pairs in edges of every size."
        return Finding(2, p_value, pairs, None, (*self.hypergraph.notes, note, used), in_pairs=True)

    def _full_order_is_worth_a_look(self) -> bool:
        try:
            shape = choose_shape(self.hypergraph, **self.matrix)
        except InputError:  # no default matrix is within reach, and pairs have answered
            return False
        matters = shape.order > 2 and shape.edges >= _LEAST_SHARE * sum(self.hypergraph.sizes.values())
        return matters and full_order_seconds(self.hypergraph, shape) <= _MOST_SECONDS

    def _from_full_order(self) -> tuple[Recovered, float]:
        """The labels from whichever end of the spectrum has more evidence, and their exchange bound."""
        sizes, rng = self.sizes, np.random.default_rng(Stream.RECOVERY.of(self.seed))
        device = self.options.get("device", "cpu")
        layers = [self.hypergraph.edges_of(sizes.order)]
        candidates: list[tuple[Recovered, float]] = []
        signs = [1]  # a contraction squares the sign away
        if sizes.order % 2 == 0:
            ends = kikuchi_extremes(sizes.tensor, sizes.level, rng, device)
            signs = [1, -1] if ends.top >= -ends.bottom else [-1, 1]
        for sign in signs:
            self.progress("Recovering", len(candidates), len(signs))
            tensor = replace(sizes.centred, scale=sign * sizes.centred.scale)
            recovered = recover_labels(tensor, sizes.level, self.communities, rng, device)
            recovered = recovered.among(sizes.vertices, sizes.kept)
            bound = exchange_p_value(
                layers, recovered.labels, full_order_gain, Stream.EXCHANGES.of(self.seed)
            )
            candidates.append((recovered, bound))
            if bound <= self._overwhelming:
                break
        return max(candidates, key=lambda candidate: candidate[0].evidence)
