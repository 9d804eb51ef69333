"""From trials to tidy tables with 95% intervals: cells, the detectable signal, and its exponents."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from math import exp, floor, isfinite
from typing import Any

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.stats import binomtest

from qkikuchi.classical.contraction import matrix_order
from qkikuchi.models.bounds import guide_overlap
from qkikuchi.sweeps.scenario import Cell, Scenario
from qkikuchi.sweeps.trial import Trial

Row = dict[str, Any]

MEANS = ("eigenvalue", "recovery", "overlap", "split_overlap", "certificate_overlap")
_RESAMPLES = 1000
_TAIL = 0.025


@dataclass(frozen=True, eq=False)
class Statistics:
    scenario: Scenario
    results: Mapping[Cell, list[Trial]]

    def trials(self) -> list[Row]:
        return [
            asdict(cell) | {"trial": index} | trial
            for cell in sorted(self.results)
            for index, trial in enumerate(self.results[cell])
        ]

    def cells(self) -> list[Row]:
        return [self._cell(cell) for cell in self._planted]

    def detectable(self) -> tuple[list[Row], list[Row]]:
        """The beta at which power reaches one half, for each n and level, and the power law through them.

        The intervals resample both the trials and the null draws.
        """
        rows, exponents = [], []
        for k in sorted({cell.communities for cell in self._planted}):
            signals = [cell for cell in self._planted if cell.communities == k and cell.epsilon > 0]
            crossings = {
                null: self._crossings(list(cells))
                for null, cells in groupby(signals, lambda cell: cell.null)
                if null in self.results
            }
            for null, log_betas in crossings.items():
                betas = _estimate("beta", log_betas, exp)
                rows.append({"n": null.n, "level": null.level, "communities": k} | betas)
            found = {null: values for null, values in crossings.items() if np.isfinite(values[0])}
            exponents += self._exponents(k, found)
        return rows, exponents

    @property
    def _planted(self) -> list[Cell]:
        return sorted(cell for cell in self.results if cell.communities)

    def _cell(self, cell: Cell) -> Row:
        model, trials = self.scenario.model_of(cell), self.results[cell]
        scale = self.scenario.exponents(cell.communities).at(cell.n, cell.level)
        row = asdict(cell) | {"beta": model.beta, "scaled_beta": model.beta / scale, "rows": cell.rows}
        row["trials"] = len(trials)
        if cell.null in self.results:
            row["threshold"] = float(self._thresholds(cell.null)[0])
            found = binomtest(sum(trial["eigenvalue"] > row["threshold"] for trial in trials), len(trials))
            low, high = found.proportion_ci(method="wilson")
            row |= {"power": float(found.statistic), "power_low": float(low), "power_high": float(high)}
        for name in MEANS:
            if any(name in trial for trial in trials):
                row |= _estimate(name, self._resampled(cell, name).mean(axis=1))
        tested = self.scenario.tested_order or model.order
        if "overlap" in row and matrix_order(tested) == tested and cell.level % tested == 0:
            row["lemma_54"] = guide_overlap(model, cell.level, tested)
        return row

    def _resampled(self, cell: Cell, name: str = "eigenvalue") -> np.ndarray:
        """The measured values in the first row, and a resample of them in each of the others."""
        values = np.array([trial[name] for trial in self.results[cell] if name in trial])
        rng = np.random.default_rng([self.scenario.seed, *cell.name.encode()])
        return np.vstack([values, rng.choice(values, (_RESAMPLES, len(values)))])

    def _thresholds(self, null: Cell) -> np.ndarray:
        """An eigenvalue above this has a p-value of at most the significance."""
        rank = floor(self.scenario.exact_significance * (1 + self.scenario.draws))
        return np.sort(self._resampled(null), axis=1)[:, -rank]

    def _crossings(self, cells: Sequence[Cell]) -> np.ndarray:
        thresholds = self._thresholds(cells[0].null)[:, None]
        powers = np.column_stack([(self._resampled(cell) > thresholds).mean(axis=1) for cell in cells])
        log_betas = np.log([self.scenario.model_of(cell).beta for cell in cells])
        return np.array([half_power(log_betas, power) for power in powers])

    def _exponents(self, communities: int, crossings: Mapping[Cell, np.ndarray]) -> list[Row]:
        """Least squares of log beta on the logarithm of each of n and level that varies."""
        varying = [name for name in ("n", "level") if len({getattr(cell, name) for cell in crossings}) > 1]
        design = np.array([[1, *(np.log(getattr(cell, name)) for name in varying)] for cell in crossings])
        if not varying or np.linalg.matrix_rank(design) <= len(varying):
            return []
        # A resample that leaves the grid has an infinite slope, or NaN if it does so both ways.
        with np.errstate(invalid="ignore"):
            slopes = np.einsum("vc,cr->vr", np.linalg.pinv(design)[1:], np.array(list(crossings.values())))
        paper = asdict(self.scenario.exponents(communities))
        return [
            {"communities": communities, "variable": name, "paper": paper[name]}
            | _estimate("exponent", slope)
            for name, slope in zip(varying, slopes, strict=True)
        ]


def half_power(log_betas: np.ndarray, powers: np.ndarray) -> float:
    """Where the nearest rising curve passes one half. Infinite if that is outside the grid."""
    rising = isotonic_regression(powers).x
    above = int(np.searchsorted(rising, 0.5))
    if above in (0, len(rising)):
        return np.inf if above else -np.inf
    return float(np.interp(0.5, rising[above - 1 : above + 1], log_betas[above - 1 : above + 1]))


def _estimate(name: str, values: np.ndarray, scale: Callable[[float], float] = float) -> Row:
    """The first value, and the interval that the others give. A NaN counts against both of its ends."""
    low, high = (
        np.quantile(np.where(np.isnan(values[1:]), worst, values[1:]), share, method="nearest")
        for share, worst in ((_TAIL, -np.inf), (1 - _TAIL, np.inf))
    )
    found = {name: values[0], f"{name}_low": low, f"{name}_high": high}
    return {key: scale(value) if isfinite(value) else None for key, value in found.items()}
