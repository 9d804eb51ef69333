"""The qkikuchi command. Its exit status is 0 for an answer, 1 for a failed verification, 2 for a refusal."""

import sys
from collections.abc import Sequence

import typer

from qkikuchi.cli import bounds, detect, estimate, export, jobs, recover, run, sample, sweep
from qkikuchi.errors import InputError

app = typer.Typer(
    help="Find communities in hypergraphs with the classical and quantum Kikuchi method.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # plain help needs no Rich import, which would double its time
    pretty_exceptions_enable=False,
)
for command in (
    detect.demo,
    sample.sample,
    detect.detect,
    recover.recover,
    detect.verify,
    export.export,
    export.draw,
    estimate.estimate,
    run.run,
    bounds.bounds,
    sweep.sweep,
):
    app.command()(command)
app.add_typer(jobs.app)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments, prog_name="qkikuchi")
    except InputError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse("Memory ran out. Try a lower level, or a smaller input.")


def _refuse(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
