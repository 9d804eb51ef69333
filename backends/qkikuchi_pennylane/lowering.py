"""Blocks as PennyLane quantum functions. A sub-block is one operation, and a repeat is a power."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import pennylane as qml
from pennylane.operation import Operation, Operator

from qkikuchi.errors import InputError
from qkikuchi.execution.capacity import require_listable
from qkikuchi.ir.block import Block, Op, Repeat, Wires
from qkikuchi.ir.cost import Accountant
from qkikuchi.ir.gates import Gate, Kind

Builder = Callable[[list[Hashable]], Operator]
"""Makes an operation on the given wires."""

_FIXED_GATES: dict[Kind, Builder] = {
    Kind.X: qml.PauliX,
    Kind.Z: qml.PauliZ,
    Kind.H: qml.Hadamard,
    Kind.CX: qml.CNOT,
    Kind.CZ: qml.CZ,
    Kind.SWAP: qml.SWAP,
    Kind.CSWAP: qml.CSWAP,
    # Not TemporaryAND, which lightning expands into eleven gates.
    **dict.fromkeys([Kind.CCX, Kind.AND, Kind.UNAND], qml.Toffoli),
}


class Routine:
    """A block's quantum function. Qubit i of the block is `wires[i]`, and its scratch qubits come last."""

    def __init__(self, name: str, num_wires: int, steps: Iterable[tuple[Builder, Wires]]) -> None:
        self.__name__, self.num_wires, self._steps = name, num_wires, tuple(steps)

    def __call__(self, wires: Iterable[Hashable] | None = None) -> None:
        labels = list(range(self.num_wires) if wires is None else wires)
        if not len(labels) == len(set(labels)) == self.num_wires:
            raise InputError(
                f"{self.__name__} needs {self.num_wires} distinct wires, scratch included, and got {labels}."
            )
        self.operations(labels)  # PennyLane records an operation as it is made

    def operations(self, wires: Sequence[Hashable] | None = None) -> list[Operator]:
        """The block's own steps, one level deep."""
        labels = range(self.num_wires) if wires is None else wires
        return [build([labels[wire] for wire in local]) for build, local in self._steps]

    def __deepcopy__(self, memo: dict[int, Any]) -> "Routine":
        return self  # it never changes, and copies of an operation must stay equal


class Subcircuit(Operation):
    """One use of a routine, which PennyLane opens only when it has to."""

    num_params = 0
    grad_method = None

    def __init__(self, routine: Routine, wires: Iterable[Hashable]) -> None:
        super().__init__(wires=wires)
        self.hyperparameters["routine"] = routine

    @staticmethod
    def compute_decomposition(wires: Iterable[Hashable], routine: Routine) -> list[Operator]:
        return routine.operations(list(wires))

    def label(self, decimals: int | None = None, base_label: str | None = None, cache: Any = None) -> str:
        return base_label or self.hyperparameters["routine"].__name__

    def __repr__(self) -> str:
        return f"{self.label()}(wires={self.wires.tolist()})"


def lower(block: Block) -> Routine:
    count = Accountant()
    require_listable(count(block), "PennyLane, which unrolls every repeat,")
    return _Lowering(count).routine(block)


def expand(operations: Iterable[Operator]) -> Iterator[Operator]:
    """Open every subcircuit and power, down to gates."""
    for operation in operations:
        if isinstance(operation, Subcircuit):
            yield from expand(operation.decomposition())
        elif isinstance(operation, qml.ops.Pow):
            yield from list(expand([operation.base])) * operation.z
        else:
            yield operation


class _Lowering:
    """Lowers each distinct block once."""

    def __init__(self, count: Accountant) -> None:
        self._count = count
        self._builders: dict[Block, Builder] = {}

    def routine(self, block: Block) -> Routine:
        body = [block(range(block.width))] if isinstance(block, Gate | Repeat) else block.body
        free = block.width + block.own_scratch
        step = cache(partial(self._step, free=free))  # a long body repeats a few steps
        return Routine(block.name, self._count(block).qubits, map(step, body))

    def _step(self, op: Op, free: int) -> tuple[Builder, Wires]:
        block, wires, _ = op
        if isinstance(block, Gate):
            return _gate(block), wires
        return self._builder(block), (*wires, *range(free, free + self._count.scratch(block)))

    def _builder(self, block: Block) -> Builder:
        if block not in self._builders:
            if not isinstance(block, Repeat):
                self._builders[block] = partial(Subcircuit, self.routine(block))
            elif block.times:
                self._builders[block] = partial(_power, self._builder(block.block), block.times)
            else:  # it has been lent no scratch qubits, so it cannot hold the block
                self._builders[block] = partial(Subcircuit, Routine(block.name, block.width, ()))
        return self._builders[block]


def _power(build: Builder, times: int, wires: list[Hashable]) -> Operator:
    return qml.pow(build(wires), times)


def _gate(gate: Gate) -> Builder:
    match gate.kind:
        case Kind.RY:
            return partial(qml.RY, gate.angle)
        case Kind.PHASE:
            return partial(qml.PhaseShift, gate.angle)
        case Kind.GLOBAL_PHASE:
            return partial(qml.GlobalPhase, -gate.angle)  # PennyLane's is exp(-i angle)
    return _FIXED_GATES[gate.kind]
