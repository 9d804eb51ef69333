"""The reference simulator as a backend."""

from dataclasses import dataclass

from qkikuchi.errors import TooLarge
from qkikuchi.execution.protocols import Workload
from qkikuchi.ir.block import Block
from qkikuchi.ir.simulator import simulate
from qkikuchi.ir.state import State

_STEP_OVERHEAD = 10_000  # amplitudes that take as long as a walk step's bookkeeping


@dataclass
class ReferenceSimulator:
    most_amplitudes: int = 10**8
    most_work: int = 2 * 10**9  # amplitudes times walk steps: some minutes
    name: str = "simulator"
    tolerance: float = 1e-7

    def require_fit(self, block: Block, workload: Workload) -> None:
        work = (workload.amplitudes + _STEP_OVERHEAD) * workload.walk_steps
        if workload.amplitudes > self.most_amplitudes or work > self.most_work:
            raise TooLarge(
                f"The reference simulator would hold up to {workload.amplitudes:,} amplitudes for "
                f"{workload.walk_steps:,} walk steps."
            )

    def simulate(self, block: Block) -> State:
        return simulate(block)
