"""The run command."""

import json
import sys
from contextlib import ExitStack, suppress
from typing import Annotated, Any

import typer
from typer import Option

import qkikuchi
from qkikuchi.cli.jobs import Wait
from qkikuchi.cli.options import File, Json, with_detect_options
from qkikuchi.cli.output import progress_bar, show
from qkikuchi.errors import InputError

_UNCALIBRATED = "of a target that publishes no calibration."


@with_detect_options
def run(
    file: File,
    target: Annotated[
        str, Option(help="google-virtual:ID, google:PROJECT/ID, azure:NAME or pennylane:DEVICE.")
    ],
    experiment: Annotated[str, Option(help="witness, or detect for the whole program.")] = "witness",
    shots: Annotated[int, Option(help="For each circuit.")] = 1000,
    dry_run: Annotated[bool, Option("--dry-run", help="Stop after the pre-flight check.")] = False,
    force: Annotated[bool, Option("--force", help="Send a circuit whose output would be noise.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask before using a paid target.")] = False,
    wait: Wait = False,
    again: Annotated[bool, Option("--again", help="Start a new job, though this command has one.")] = False,
    device_option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="For the device. Repeat it for several.")
    ] = None,
    two_qubit_error: Annotated[float | None, Option(help=f"The gate error {_UNCALIBRATED}")] = None,
    readout_error: Annotated[float | None, Option(help=f"The readout error {_UNCALIBRATED}")] = None,
    encoding: Annotated[str | None, Option(help="tuple or occupation. [default: occupation]")] = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Send an experiment to a quantum computer, a noisy virtual processor or a simulator."""
    with ExitStack() as bar:

        def ask(check: object) -> bool:
            bar.close()
            typer.echo(check, err=True)
            return typer.confirm(f"\n{target} may charge for this job. Send it?", err=True)

        job = qkikuchi.run(
            file,
            target,
            experiment=experiment,
            shots=shots,
            dry_run=dry_run,
            force=force,
            yes=yes,
            wait=wait,
            again=again,
            device_options=dict(map(_setting, device_option or ())),
            two_qubit_error=two_qubit_error,
            readout_error=readout_error,
            encoding=encoding,
            ask=ask if sys.stdin and sys.stdin.isatty() else None,
            progress=bar.enter_context(progress_bar()),
            **options,
        )
    show(job, as_json, job.verified is not False)


def _setting(text: str) -> tuple[str, Any]:
    """A value is JSON where it can be, so that numbers and lists keep their types."""
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise InputError("A device option is written NAME=VALUE.")
    with suppress(ValueError):
        return name, json.loads(value)
    return name, value
