"""What a backend provides. A backend reads the IR, and knows nothing of hypergraphs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from qkikuchi.ir.block import Block
from qkikuchi.ir.state import State


@dataclass(frozen=True)
class Workload:
    """What the caller expects a run to involve, beyond what the block's own counts say."""

    amplitudes: int = 1  # nonzero at once, at most
    walk_steps: int = 1  # in one unamplified trial, and one more for each round


@runtime_checkable
class Simulator(Protocol):
    name: str
    tolerance: float  # the error in norm that its arithmetic may leave in a state

    def require_fit(self, block: Block, workload: Workload) -> None:
        """Raise TooLarge if the block is too wide or too long, without expanding it."""

    def simulate(self, block: Block) -> State:
        """The state that the block makes of zero, global phase included, with its wire i as qubit i."""


@runtime_checkable
class Lowering(Protocol):
    def lower(self, block: Block) -> Any:
        """The SDK's own object for the block, on its wires and then its scratch qubits."""


Exporter = Callable[[Block], str]
"""Gives a file's text. The circuit is unitary, and qubit i of the block is qubit i of the file."""
