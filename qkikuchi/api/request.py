"""The input and options that detect, program and verify share."""

import os
import secrets
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from qkikuchi.algorithm.options import QuantumOptions
from qkikuchi.errors import InputError
from qkikuchi.hypergraph.checks import require_whole_number
from qkikuchi.hypergraph.hypergraph import Hypergraph
from qkikuchi.hypergraph.read import read

Source = Hypergraph | str | os.PathLike[str] | Iterable[Iterable[Hashable]]

_MATRIX = ("order", "level", "null", "theta")
_TEST = ("significance", "draws", "device")
_QUANTUM = tuple(option.name for option in fields(QuantumOptions))


def as_hypergraph(source: Source) -> Hypergraph:
    if isinstance(source, Hypergraph):
        return source
    return read(source) if isinstance(source, str | os.PathLike) else Hypergraph(source)


@dataclass(frozen=True)
class Request:
    hypergraph: Hypergraph
    seed: int
    matrix: dict[str, Any]  # which Kikuchi matrix
    test: dict[str, Any]  # how it is calibrated
    quantum: QuantumOptions

    @classmethod
    def of(cls, source: Source, options: dict[str, Any]) -> "Request":
        """An option that is None takes its default."""
        known = ("seed", *_MATRIX, *_TEST, *_QUANTUM)
        if unknown := options.keys() - set(known):
            raise InputError(f"There is no option {min(unknown)!r}. The options are {', '.join(known)}.")
        given = {name: value for name, value in options.items() if value is not None}
        matrix, test, quantum = (
            {n: given[n] for n in names if n in given} for names in (_MATRIX, _TEST, _QUANTUM)
        )
        seed = given.get("seed", secrets.randbelow(2**32))
        require_whole_number("The seed", seed, 0)
        checked = QuantumOptions(**quantum)  # before a long read
        return cls(as_hypergraph(source), int(seed), matrix, test, checked)

    @property
    def classical(self) -> dict[str, Any]:
        return {"seed": self.seed, **self.matrix, **self.test}

    @property
    def device(self) -> str:
        return self.test.get("device", "cpu")

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream of the seed's, independent of the null draws and of every other purpose."""
        return np.random.default_rng([self.seed, *purpose.encode()])
