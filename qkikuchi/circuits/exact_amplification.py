"""Amplitude amplification to certainty, for a success probability that is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import asin, ceil, pi, sin, sqrt

from qkikuchi.circuits.walk import keep_state
from qkikuchi.ir.block import Block, Circuit, Op, Repeat, Wires
from qkikuchi.ir.gates import X, ry


@dataclass(frozen=True)
class AmplifyExactly(Block):
    """From zero, make the part of `prepare`'s state that `mark` negates, given its `probability`.

    `damper` lowers the probability until a whole number of rounds lands on 1, and ends at zero.
    """

    prepare: Block
    mark: Block  # on some of prepare's registers, by name
    probability: float
    workspace: int | None = None

    @property
    def registers(self) -> dict[str, int]:
        return self.prepare.registers | {"damper": 1}

    def decompose(self, damper: Wires, **wires: Wires) -> Iterator[Op]:
        amplitude, everything = sqrt(min(self.probability, 1)), range(self.width)
        rounds = ceil(pi / (4 * asin(amplitude)) - 0.5 - 1e-12)
        damp = ry(2 * asin(min(sin(pi / (4 * rounds + 2)) / amplitude, 1)))
        start = Circuit("Start", self.registers, [self.prepare.on(wires), damp(damper)])
        steps = [
            self.mark.controlled()(damper, self.mark.on(wires).wires),
            keep_state(start, self.workspace)(everything),
        ]
        yield start(everything)
        yield Repeat(Circuit("Round", self.registers, steps), rounds)(everything)
        yield X(damper)
