"""Options that several commands share. One that is left out takes the library's default."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

File = Annotated[Path, Argument(metavar="FILE", help="The hypergraph.", readable=False)]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[
    int | None, Option(help="Fixes every random choice. [default: a fresh one, which is reported]")
]

READ_OPTIONS: dict[str, tuple[type, str]] = {
    "format": (str, "FILE's format: edge-list, incidence, hif, xgi, hmetis or simplices. [default: by name]"),
    "vertex_column": (list[str], "The columns of FILE that hold vertices: names, or numbers from 1."),
    "edge_column": (list[str], "In an incidence table, the columns that name a row's edge."),
}
DETECT_OPTIONS: dict[str, tuple[type, str]] = {
    **READ_OPTIONS,
    "order": (int, "The edge size to test. [default: 4, else the smallest above 2, else 2]"),
    "level": (int, "The Kikuchi level. [default: the order up to 1e5 rows, else half of it]"),
    "null": (str, "The null model: degree or uniform. [default: degree]"),
    "theta": (float, "The edge probability of the paper's uniform null."),
    "significance": (float, "The false-alarm rate of the classical test. [default: 0.01]"),
    "draws": (int, "Null draws. [default: enough for the significance]"),
    "seed": (int, "Fixes every random choice. [default: a fresh one, which is reported]"),
    "device": (str, "Where the Kikuchi matrix is applied: cpu or cuda. [default: cpu]"),
    "encoding": (str, "How qubits hold a set of vertices: tuple or occupation. [default: tuple]"),
    "filter": (str, "How eigenvalues are tested: phase or polynomial. [default: phase]"),
    "delta": (float, "The quantum program's error probability. [default: 0.01]"),
    "threshold": (float, "The program rejects eigenvalues up to this. [default: from null draws]"),
    "gap": (float, "It accepts those higher by this fraction. [default: 0.05]"),
    "min_overlap": (float, "The least guide overlap that it must find. [default: from the sizes]"),
    "phase_bits": (int, "The width of the phase register. [default: from the gap]"),
    "degree": (int, "The degree of the polynomial filter. [default: from the gap]"),
    "rounds": (int, "Rounds of amplification. [default: from the overlap]"),
    "split": (bool, "Build the guide and the matrix from different samples, as the paper's proof does."),
}


def with_detect_options(command: Callable[..., None]) -> Callable[..., None]:
    """Declare DETECT_OPTIONS in place of the command's **options."""
    return _with_options(command, DETECT_OPTIONS)


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Declare only READ_OPTIONS, which `read` and `as_hypergraph` take, in place of **options."""
    return _with_options(command, READ_OPTIONS)


def _with_options(command: Callable[..., None], options: dict[str, tuple[type, str]]) -> Callable[..., None]:
    signature = inspect.signature(command)
    own = [
        parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD
    ]
    shared = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_annotation(name, *option)
        )
        for name, option in options.items()
        if name not in signature.parameters
    ]
    vars(command)["__signature__"] = signature.replace(parameters=[*own, *shared])
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    return command


def _annotation(name: str, kind: type, description: str) -> Any:
    flag, metavar = f"--{name.replace('_', '-')}", "<str,...>" if kind == list[str] else None
    return Annotated[kind | None, Option(flag, help=description, metavar=metavar, show_default=False)]
