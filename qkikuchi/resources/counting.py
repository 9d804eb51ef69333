"""Count many programs quickly: the optimiser builds several that have much in common."""

from qkikuchi.circuits.rotations import Multiplexor
from qkikuchi.ir.block import Adjoint, Block
from qkikuchi.ir.cost import Accountant, Cost


class SearchAccountant(Accountant):
    """Tables compare by identity, so it also remembers multiplexors, and their inverses, by their angles."""

    def __init__(self) -> None:
        super().__init__()
        self._by_angles: dict[tuple[int, bytes, bytes], Cost] = {}

    def _count(self, block: Block) -> Cost:
        forward = block.block if isinstance(block, Adjoint) else block
        if not isinstance(forward, Multiplexor) or forward.table.is_shape:
            return super()._count(block)
        table = forward.table
        angles = table.address_bits, table.keys.tobytes(), table.values.tobytes()
        if angles not in self._by_angles:
            self._by_angles[angles] = super()._count(forward)
        return self._by_angles[angles]
