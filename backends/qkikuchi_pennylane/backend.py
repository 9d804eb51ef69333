"""Lower a block to PennyLane, and run what was lowered on lightning.qubit."""

from qkikuchi.execution.capacity import require_state_vector
from qkikuchi.execution.protocols import Workload
from qkikuchi.ir.block import Block
from qkikuchi.ir.cost import cost
from qkikuchi.ir.state import State
from qkikuchi_pennylane import lightning
from qkikuchi_pennylane.lowering import Routine, expand, lower

_BYTES_PER_AMPLITUDE = 64  # the device's vector, and the copies on the way in and out
_UPDATES_PER_SECOND = 2e9


class Backend:
    name = "pennylane"
    tolerance = 1e-7

    def lower(self, block: Block) -> Routine:
        """A quantum function on `num_wires` wires: the block's, then scratch that must start at zero."""
        return lower(block)

    def require_fit(self, block: Block, workload: Workload) -> None:
        require_state_vector(cost(block), lightning.DEVICE, _BYTES_PER_AMPLITUDE, _UPDATES_PER_SECOND)

    def simulate(self, block: Block) -> State:
        self.require_fit(block, Workload())
        return lightning.run(expand(self.lower(block).operations()))
