"""The qubitised walk, and the contract of the filters that read eigenvalues from it."""

from dataclasses import dataclass
from math import pi
from typing import Protocol

import numpy as np

from qkikuchi.circuits.amplification import ReflectAbout
from qkikuchi.circuits.tuning import Tuning
from qkikuchi.ir.block import Block, Circuit, Op, Wires
from qkikuchi.ir.gates import MINUS_ONE


@dataclass(frozen=True)
class Walk(Block):
    """`select` and then `reflection`, each its own inverse.

    Where `select`, seen from the states that `reflection` keeps, has the eigenvalue x, the walk has
    the eigenphases +-arccos(x).
    """

    select: Block
    reflection: Block

    @property
    def registers(self) -> dict[str, int]:
        return self.select.registers

    def decompose(self, **wires: Wires) -> list[Op]:
        return [self.select.on(wires), self.reflection.on(wires)]


def keep_state(prepare: Block, workspace: int | None = None) -> Block:
    """2 |s><s| - 1 for the prepared state s. The sign matters: under a control it shifts every phase."""
    steps = [ReflectAbout(prepare, pi, workspace).on(prepare.layout), MINUS_ONE()]
    return Circuit("Reflection", prepare.registers, steps)


class Filter(Protocol):
    """Accepts a walk's eigenvalues above one bound, and rejects those below another."""

    @property
    def bits(self) -> int:
        """The width of the `phase` register, which holds the outcome."""

    @property
    def steps(self) -> int:
        """Uses of the walk."""

    @property
    def leak(self) -> float:
        """The most acceptance at or below the lower bound."""

    @property
    def acceptance(self) -> float:
        """The least acceptance at or above the upper bound."""

    @property
    def accepted(self) -> np.ndarray:
        """Whether each outcome is accepted."""

    def measure(self, walk: Walk, tuning: Tuning) -> Block:
        """The circuit that writes the outcome into `phase`."""

    def accept(self) -> Block:
        """The circuit on `phase` and one more qubit that flips the qubit for accepted outcomes."""

    def outcomes(self, eigenvalues: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The distribution of `phase`, for a state with these weights on eigenvalues in [-1, 1]."""

    def response(self, eigenvalues: np.ndarray) -> np.ndarray:
        """The probability that each eigenvalue is accepted."""
