"""The bounds command."""

from typing import Annotated

from typer import Option

import qkikuchi
from qkikuchi.cli.model_options import Affinity, Communities, Order, Theta, Vertices, Whiten
from qkikuchi.cli.options import Json
from qkikuchi.cli.output import show


def bounds(
    n: Vertices,
    theta: Theta,
    epsilon: Annotated[float, Option(help="The signal.")],
    order: Order = None,
    communities: Communities = None,
    f: Affinity = None,
    whiten: Whiten = None,
    level: Annotated[int | None, Option(help="The Kikuchi level. [default: the order]")] = None,
    as_json: Json = False,
) -> None:
    """Say whether a block model is easy, hard or impossible, and the level that it needs."""
    from qkikuchi.models.specification import block_model

    show(qkikuchi.bounds(block_model(n, theta, epsilon, order, communities, f, whiten), level), as_json)
