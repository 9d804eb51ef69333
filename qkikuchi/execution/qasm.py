"""OpenQASM 3, with a gate definition for each distinct block."""

import re
from collections.abc import Sequence
from functools import cache
from math import remainder, tau

from qkikuchi.execution.hierarchy import Definition, Step, definitions
from qkikuchi.ir.block import Block
from qkikuchi.ir.gates import Gate, Kind

_SPELLINGS = {
    **{kind: kind.value for kind in Kind},
    Kind.AND: "ccx",
    Kind.UNAND: "ccx",
    Kind.RY: "ry({!r})",
    Kind.PHASE: "p({!r})",
    Kind.GLOBAL_PHASE: "gphase({!r})",
}
_LONGEST_NAME = 40


def to_qasm3(block: Block) -> str:
    """A unitary program with the block's global phase, in which qubit i is q[i] and scratch comes last."""
    *called, main = definitions(block, "OpenQASM")
    writer = _Writer()
    for definition in called:
        writer.define(definition)
    register = [f"q[{i}]" for i in range(main.qubits)]
    if main.times == 1:
        body = writer.statements(main, register)
    else:
        body = [_statement(writer.define(main), register)]
    declaration = [f"qubit[{main.qubits}] q;"] if main.qubits else []
    return "\n".join(["OPENQASM 3.0;", 'include "stdgates.inc";', "", *writer.gates, *declaration, *body, ""])


class _Writer:
    def __init__(self) -> None:
        self.gates: list[str] = []
        self._calls: dict[Definition, str] = {}
        self._phases: dict[Definition, float] = {}

    def define(self, definition: Definition) -> str:
        """Write the definition, and return what calls it."""
        qubits = [f"q{i}" for i in range(definition.qubits)]
        if not qubits:  # a gate needs a qubit, but a block without one is only a phase
            call = _SPELLINGS[Kind.GLOBAL_PHASE].format(self._phase(definition))
        elif definition.times == 1:
            call = self._gate(definition.name, qubits, self.statements(definition, qubits))
        else:
            call = self._repeat(definition, qubits)
        self._calls[definition] = call
        return call

    def statements(self, definition: Definition, qubits: list[str]) -> list[str]:
        """One pass through the steps."""

        @cache
        def statement(step: Step) -> str:
            what, wires = step
            call = _SPELLINGS[what.kind].format(what.angle) if isinstance(what, Gate) else self._calls[what]
            return _statement(call, [qubits[wire] for wire in wires])

        return list(map(statement, definition.steps))

    def _repeat(self, definition: Definition, qubits: list[str]) -> str:
        """Square and multiply. Importers refuse a loop in a gate, and Qiskit makes `pow` a dense matrix."""
        body = once = self.statements(definition, qubits)
        for shift in reversed(range(definition.times.bit_length() - 1)):
            times = definition.times >> shift
            call = self._gate(f"repeat {times}", qubits, body * 2 + once * (times % 2))
            body = [_statement(call, qubits)]
        return call if definition.times else self._gate("nothing", qubits, [])

    def _phase(self, definition: Definition) -> float:
        once = sum(
            step.angle if isinstance(step, Gate) else self._phases[step] for step, _ in definition.steps
        )
        self._phases[definition] = remainder(once * definition.times, tau)
        return self._phases[definition]

    def _gate(self, name: str, qubits: list[str], body: list[str]) -> str:
        """The numbered prefix keeps a name apart from every other, and from the language's own."""
        words = re.findall("[A-Za-z0-9]+", name.replace("†", " dg"))
        identifier = "_".join([f"g{len(self.gates)}", *words])[:_LONGEST_NAME]
        self.gates.append("\n  ".join([f"gate {identifier} {', '.join(qubits)} {{", *body]) + "\n}\n")
        return identifier


def _statement(call: str, qubits: Sequence[str]) -> str:
    return f"{call} {', '.join(qubits)};" if qubits else f"{call};"
