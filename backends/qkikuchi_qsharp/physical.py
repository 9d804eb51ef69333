"""Physical qubits and time from Azure Quantum's resource estimator, which runs locally.

It keeps time in 64 bits of nanoseconds and wraps silently. A wrapped layout looks fast and pushes true
ones off the frontier, so layouts that would wrap are kept out of the search.
"""

import io
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from math import isclose
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import qkikuchi_qsharp.sdk  # noqa: F401  (turns telemetry off before qdk loads)

# isort: split
from qdk import qre
from qdk.qre.instruction_ids import CCX, LATTICE_SURGERY, MEAS_Z, RZ, T
from qdk.qre.models import GateBased, Majorana, RoundBasedFactory, SurfaceCode, ThreeAux

from qkikuchi.execution.physical import Layout, PhysicalEstimate, logical_steps, t_per_rotation
from qkikuchi.ir.cost import Cost

_MOST_NANOSECONDS = 2**64 - 2**54  # with room for the estimator's rounding
_DISTANCES = list(range(3, 62, 2))  # the default stops at 25, which is too low for 1e10 Toffolis
_FACTORY_DISTANCES = [3, 5, 7, 9, 11, 13, 15, 17, 19, 23, 27, 31, 35, 41, 47]
_SLOW_DOWNS = (1.0, 1.5, 2.0, 3.0, 5.0, 8.0)

_TOO_LONG = "The run is longer than the estimator can count: 2^64 ns, or 585 years."
_TOO_NOISY = "The estimator found no code and factory that meet the error budget."


class _Model(NamedTuple):
    name: str
    hardware: str
    architecture: Any
    codes: Callable[..., Any]  # the query for given distances


_MODELS = (
    _Model(
        "superconducting",
        "50 ns gates, 100 ns measurements, error rate 1e-3, surface code",
        GateBased(error_rate=1e-3, gate_time=50, measurement_time=100),
        SurfaceCode.q,
    ),
    _Model(
        "ion-or-atom",
        "0.1 ms gates and measurements, error rate 1e-4, surface code",
        GateBased(error_rate=1e-4, gate_time=100_000, measurement_time=100_000),
        SurfaceCode.q,
    ),
    _Model(
        "majorana",
        "1,000 ns measurements, error rate 1e-5, three-auxiliary code",
        Majorana(error_rate=1e-5, time=1000),
        partial(ThreeAux.q, single_rail=[False]),
    ),
)


def estimate_physical(cost: Cost, synthesis_error: float, correction_error: float) -> list[PhysicalEstimate]:
    # The cache saves designing the factories again for each slow-down. Failures are reported on stdout.
    with TemporaryDirectory() as cache, redirect_stdout(io.StringIO()):
        search = _Search(cost, synthesis_error, correction_error, Path(cache))
        return [search.estimate(model) for model in _MODELS]


class _Search:
    def __init__(self, cost: Cost, synthesis_error: float, correction_error: float, cache: Path) -> None:
        self.cost, self.correction_error, self.cache = cost, correction_error, cache
        self.steps = logical_steps(cost, synthesis_error)
        self.t_per_rotation = t_per_rotation(cost, synthesis_error)

    def estimate(self, model: _Model) -> PhysicalEstimate:
        step = {distance: _step_nanoseconds(model, distance) for distance in _DISTANCES}
        layouts: list[Layout] = []
        for slow_down in _SLOW_DOWNS:
            longest = _MOST_NANOSECONDS / slow_down
            runtimes = {d: self.steps * ns * slow_down for d, ns in step.items() if self.steps * ns < longest}
            if runtimes:
                layouts += self._layouts(model, slow_down, runtimes)
        if layouts:
            return PhysicalEstimate(model.name, model.hardware, tuple(_frontier(layouts)))
        clipped = self.steps * step[_DISTANCES[-1]] >= _MOST_NANOSECONDS
        return PhysicalEstimate(model.name, model.hardware, (), _TOO_LONG if clipped else _TOO_NOISY)

    def _layouts(self, model: _Model, slow_down: float, runtimes: dict[int, float]) -> Iterator[Layout]:
        application = _Program(self.cost)
        synthesis = qre.PSSPC(num_ts_per_rotation=self.t_per_rotation).transform(application.get_trace())
        factories = RoundBasedFactory.q(
            code_query=model.codes(distance=_FACTORY_DISTANCES), cache_dir=self.cache / model.name
        )
        for entry in qre.estimate(
            application,
            model.architecture,
            model.codes(distance=list(runtimes)) * factories,
            qre.PSSPC.q(num_ts_per_rotation=[self.t_per_rotation], ccx_magic_states=[False])
            * qre.LatticeSurgery.q(slow_down_factor=[slow_down]),
            max_error=synthesis.base_error + self.correction_error,
        ):
            distance = entry.source[LATTICE_SURGERY].transform.distance
            if not isclose(entry.runtime, runtimes[distance], rel_tol=0.01):
                raise RuntimeError(f"qdk gave {entry.runtime} ns for a run of {runtimes[distance]} ns.")
            yield Layout(entry.qubits, entry.runtime / 1e9, distance)


class _Program(qre.Application[None]):
    """Each kind of gate as one serial block, so that no rotation lacks a depth and is dropped.

    qdk.qre.application offers much the same, but spends seconds on importing Cirq.
    """

    def __init__(self, cost: Cost) -> None:
        self.cost = cost

    def get_trace(self, parameters: None = None) -> qre.Trace:
        cost, trace = self.cost, qre.Trace(self.cost.qubits)
        gates = (
            (RZ, 1, cost.rotations),
            (T, 1, cost.t),
            (CCX, 3, cost.toffoli),
            (MEAS_Z, 1, cost.measurements),
        )
        for gate, qubits, times in gates:
            if times:
                trace.add_block(repetitions=times).add_operation(gate, list(range(qubits)))
        return trace


def _step_nanoseconds(model: _Model, distance: int) -> int:
    isa = next(iter(model.codes(distance=[distance]).enumerate(model.architecture.context())))
    return isa[LATTICE_SURGERY].expect_time(1)


def _frontier(layouts: list[Layout]) -> Iterator[Layout]:
    least = float("inf")
    for layout in sorted(layouts, key=lambda each: (each.qubits, each.seconds)):
        if layout.seconds < least:
            least = layout.seconds
            yield layout
