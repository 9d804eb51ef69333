"""Phase estimation on a qubitised walk, with a window on the phase register."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import pi

import numpy as np

from qkikuchi.circuits.arithmetic import FlipIfBelow
from qkikuchi.circuits.preparation import PrepareState
from qkikuchi.circuits.tuning import Tuning
from qkikuchi.circuits.walk import Walk
from qkikuchi.ir.block import Block, Op, Repeat, Wires, within
from qkikuchi.ir.control import When
from qkikuchi.ir.gates import SWAP, H, X, phase
from qkikuchi.ir.meaning import Permutation, Transform
from qkikuchi.ir.table import Table


@dataclass(frozen=True)
class Fourier(Transform):
    """|j> to the sum over k of exp(2 pi i j k / 2**bits) |k>, normalised."""

    bits: int

    @property
    def registers(self) -> dict[str, int]:
        return {"value": self.bits}

    def transform(self, amplitudes: np.ndarray, inverse: bool) -> np.ndarray:
        return (np.fft.fft if inverse else np.fft.ifft)(amplitudes, norm="ortho")

    def decompose(self, value: Wires) -> Iterator[Op]:
        for high in reversed(range(self.bits)):
            yield H(value[high])
            for low in range(high):
                yield phase(pi / 2 ** (high - low)).controlled()(value[low], value[high])
        yield from (SWAP(value[i], value[-1 - i]) for i in range(self.bits // 2))


@dataclass(frozen=True)
class PhaseEstimation(Block):
    """Write the walk's eigenphase, in units of 2 pi / 2**bits, into `phase`.

    Reflections around a power of the walk reverse it. So each phase bit but the lowest picks a
    direction instead of switching the walk on, which halves the steps and needs no control on them.
    """

    walk: Walk
    window: Table
    tuning: Tuning

    @property
    def registers(self) -> dict[str, int]:
        return self.walk.registers | {"phase": self.window.address_bits}

    def decompose(self, phase: Wires, **wires: Wires) -> Iterator[Op]:
        walk, reflection = self.walk.on(wires), self.walk.reflection.on(wires)
        yield PrepareState(self.window, self.tuning)(phase)
        yield self.walk.controlled()(phase[0], walk.wires)
        for i, bit in enumerate(phase[1:]):
            backwards = When(1, 0, reflection.block)(bit, reflection.wires)
            yield from within([backwards], [Repeat(self.walk, 2**i)(walk.wires)])
        yield Fourier(len(phase)).adjoint()(phase)


@dataclass(frozen=True)
class FlipIfNearZero(Permutation):
    """Flip the flag where a phase, read as a signed number, is less than `reach` from zero."""

    bits: int
    reach: int  # from 0 to 2**(bits - 1)

    self_inverse = True

    @property
    def registers(self) -> dict[str, int]:
        return {"phase": self.bits, "flag": 1}

    def action(self, phase: np.ndarray, flag: np.ndarray) -> dict[str, np.ndarray]:
        return {"flag": flag ^ (np.minimum(phase, 2**self.bits - phase) < self.reach)}

    def decompose(self, phase: Wires, flag: Wires) -> Iterator[Op]:
        if self.reach:
            yield FlipIfBelow(self.bits, self.reach)(phase, flag)
            yield FlipIfBelow(self.bits, 2**self.bits - self.reach + 1)(phase, flag)
            yield X(flag)
