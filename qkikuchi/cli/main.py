"""The qkikuchi command. Its exit status is 0 for an answer, 1 for a failed verification, 2 for a refusal."""

import gc
import sys
from collections.abc import Sequence
from contextlib import nullcontext

import typer

from qkikuchi.cli import bounds, detect, estimate, export, jobs, recover, run, sample, sweep
from qkikuchi.cli.interrupts import interruptible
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
    """Without arguments, it takes the process's own, and takes charge of the process."""
    if arguments is None:
        gc.set_threshold(50_000)  # imports and circuits make many objects, and few of them are garbage
    try:
        with interruptible() if arguments is None else nullcontext():
            app(arguments, prog_name="qkikuchi")
    except InputError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse("Memory ran out. Try a lower level, or a smaller input.")


def _refuse(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
