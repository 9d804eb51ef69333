"""Take a program, or a part of it, out of the package: as a file, an SDK object or a drawing."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qkikuchi.algorithm.encoding import block_encoding
from qkikuchi.algorithm.plan import sure_projection
from qkikuchi.algorithm.problem import encode
from qkikuchi.algorithm.program import Program
from qkikuchi.api.program import quantum_sizes, requested_program
from qkikuchi.api.request import Request, Source
from qkikuchi.errors import InputError
from qkikuchi.execution.protocols import Lowering
from qkikuchi.execution.registry import load_backend, load_exporter
from qkikuchi.hypergraph.checks import require_whole_number
from qkikuchi.hypergraph.files import FilePath, atomic_write
from qkikuchi.ir.block import Block
from qkikuchi.ir.cost import cost
from qkikuchi.ir.outline import Outline, outline
from qkikuchi.progress import Progress, silent

PARTS = ("guide", "block-encoding", "program")
IMAGES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Export:
    """A unitary circuit as text. Every qubit starts at zero, except `system` of a block-encoding."""

    format: str
    part: str
    qubits: int
    alpha: float
    registers: dict[str, list[int]]  # least significant qubit first
    repetitions: int
    seed: int
    text: str = field(repr=False)

    def save(self, path: FilePath) -> None:
        with atomic_write(path) as stream:
            stream.write(self.text)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "text"}

    def __repr__(self) -> str:
        lines = [
            f"The {self.part} as {self.format}: {self.qubits} qubits, "
            f"alpha = {self.alpha:.6g}, seed {self.seed}."
        ]
        lines += [f"  {name:10} qubits {wires[0]} to {wires[-1]}" for name, wires in self.registers.items()]
        if self.repetitions > 1:
            lines.append(
                f"It is one of {self.repetitions} repetitions with different guides: see --repetition."
            )
        return "\n".join(lines)


def export(
    hypergraph: Source,
    to: str,
    *,
    part: str = "program",
    repetition: int = 0,
    progress: Progress = silent,
    **options: Any,
) -> Export:
    """The circuit in the format `to`: qasm3, qsharp, qir or cirq-json. It takes the options of `detect`."""
    write, request = load_exporter(to), Request.of(hypergraph, options)
    block, alpha, repetitions = _part(request, part, repetition, progress)
    qubits = cost(block).qubits
    layout = block.layout | {"scratch": tuple(range(block.width, qubits))}
    registers = {name: list(wires) for name, wires in layout.items() if wires}
    return Export(to, part, qubits, alpha, registers, repetitions, request.seed, write(block))


def lower(circuit: Program | Block, backend: str) -> Any:
    """The SDK's own object: a PennyLane quantum function, a cirq.Circuit or Q# source."""
    adapter = load_backend(backend)
    if not isinstance(adapter, Lowering):
        raise InputError(f"The {backend} backend has no circuits of its own. Try pennylane, cirq or qsharp.")
    if isinstance(circuit, Program) and len(circuit.circuits) > 1:
        raise InputError("This program has several repetitions. Lower each of program.circuits.")
    return adapter.lower(circuit.circuits[0] if isinstance(circuit, Program) else circuit)


def draw(circuit: Program | Block, image: FilePath | None = None, depth: int = 4) -> Outline:
    """The tree of blocks with their costs, which prints as text. Given `image`, also save a diagram."""
    require_whole_number("The depth", depth, 1, 20)
    block = circuit.circuits[0] if isinstance(circuit, Program) else circuit
    if image is not None:
        from qkikuchi.execution.drawing import diagram  # Matplotlib is slow to import

        if (suffix := Path(image).suffix.lower()) not in IMAGES:
            raise InputError(f"Cannot draw to {image}. Try a name that ends in {', '.join(IMAGES)}.")
        with atomic_write(image) as stream:
            diagram(block, depth).savefig(stream.buffer, format=suffix[1:], dpi=120)
    return outline(block, depth)


def circuit(
    hypergraph: Source, part: str = "program", *, progress: Progress = silent, **options: Any
) -> Block:
    """The guide, the block-encoding or the program's first repetition. Only the last needs null draws."""
    return _part(Request.of(hypergraph, options), part, 0, progress)[0]


def _part(request: Request, part: str, repetition: int, progress: Progress) -> tuple[Block, float, int]:
    """The block, alpha, and how many blocks of its kind the program has."""
    if part not in PARTS:
        raise InputError(f"There is no part named {part!r}. Try one of: {', '.join(PARTS)}.")
    if part == "program":
        program = requested_program(request, progress)
        blocks, encoding = program.circuits, program.encoding
    else:
        sizes = quantum_sizes(request)
        problem = encode(sizes.tensor, sizes.level, request.quantum, request.rng("program"))
        encoding, projection = problem.encoding, sure_projection(problem.dimensions)
        guides = (encoding.guide(guide, projection) for guide in problem.guides)
        blocks = tuple(guides) if part == "guide" else (block_encoding(encoding),)
    require_whole_number("The repetition", repetition, 0, len(blocks) - 1)
    return blocks[repetition], encoding.alpha, len(blocks)
