"""The logical counts that Q# finds by itself in our source, as a check on `cost`."""

from qkikuchi.execution.capacity import require_listable
from qkikuchi.ir.block import Block
from qkikuchi.ir.cost import cost
from qkikuchi_qsharp.sdk import compiled
from qkikuchi_qsharp.source import run_from_zero, to_qsharp

_MOST_TRACED_GATES = 100_000_000  # some minutes


def traced_counts(block: Block) -> dict[str, int]:
    """Counts under the names of Cost's fields, and `rotation_depth`. Every repeat is traced in full."""
    require_listable(cost(block), "tracing in Q#", _MOST_TRACED_GATES)
    traced = compiled(to_qsharp(block)).logical_counts(run_from_zero(block))
    return {
        "qubits": traced["numQubits"],
        "toffoli": traced["cczCount"] + traced["ccixCount"],
        "t": traced["tCount"],
        "rotations": traced["rotationCount"],
        "measurements": traced["measurementCount"],
        "rotation_depth": traced["rotationDepth"],
    }
