"""Erasure by measurement, in Q#."""

from qkikuchi.ir.flatten import corrections
from qkikuchi.ir.meaning import Erasure
from qkikuchi_qsharp.gates import GateTable, wrapped
from qkikuchi_qsharp.names import Scope

ERASER = """\
// Measures `data` in the X basis, and repairs the phases with rows for ApplyGates. A row with a mask
// acts only if the outcome shares an odd number of ones with it. A row without one has -1.
operation Erase(rows : Int[], masks : BigInt[], base : Int, data : Qubit[], q : Qubit[]) : Unit {
    mutable ones = [];
    for i in 0..Length(data) - 1 {
        H(data[i]);
        if MResetZ(data[i]) == One { ones += [1L <<< i]; }
    }
    for i in 0..Length(rows) - 1 {
        mutable acts = masks[i] < 0L;
        if not acts {
            for one in ones { acts = acts != ((masks[i] &&& one) != 0L); }
        }
        if acts { ApplyGates([rows[i]], [], base, q); }
    }
}"""


def erase(block: Erasure, scope: Scope, qubits: int) -> list[str]:
    """The statements that measure and correct, on this many qubits with the scratch."""
    steps = list(corrections(block))
    table = GateTable.of([(gate, wires) for gate, wires, _ in steps], qubits)
    masks = [f"{-1 if mask is None else mask}L" for _, _, mask in steps]
    everything = " + ".join([*scope.arrays, "borrowed"])
    return [
        f"use borrowed = Qubit[{qubits - block.width}];",
        "Erase([",
        *wrapped(table.rows, 6),
        "], [",
        *wrapped(masks, 6),
        f"], {table.base}, {scope.array(block.layout['data'])}, {everything});",
    ]
