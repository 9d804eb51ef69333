"""The sweep command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import qkikuchi
from qkikuchi.cli.options import Json
from qkikuchi.cli.output import progress_bar, show

Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run on. [default: this machine]")
]


def sweep(
    scenario: Annotated[Path, Argument(metavar="SCENARIO.toml", help="The grid.", readable=False)],
    output: Annotated[Path, Option("--output", "-o", help="The folder to fill, or to resume.")],
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Simulate a grid of block models, and write tables and figures."""
    with progress_bar() as progress:
        result = qkikuchi.sweep(scenario, output, scheduler, progress)
    show(result, as_json)
