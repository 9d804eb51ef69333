"""The sample command."""

import secrets
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

import qkikuchi
from qkikuchi.cli.options import Json, Seed
from qkikuchi.cli.output import emit, require_distinct


def sample(
    n: Annotated[int, Option("--n", help="Vertices.")],
    theta: Annotated[float, Option(help="The mean edge probability.")],
    output: Annotated[Path, Option("--output", "-o", help="An edge list, or HIF if named .json or .hif.")],
    order: Annotated[int, Option(help="The size of every edge.")] = 4,
    communities: Annotated[int, Option(help="How many are planted.")] = 2,
    epsilon: Annotated[float, Option(help="The signal. 0 gives the null model.")] = 0.0,
    labels: Annotated[Path | None, Option(help="A CSV file for each vertex's community.")] = None,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Sample a hypergraph from the paper's block model."""
    from qkikuchi.hypergraph.files import atomic_write

    require_distinct(output, labels)
    seed = secrets.randbelow(2**32) if seed is None else seed
    hypergraph = qkikuchi.HSBM(n, order, communities, theta, epsilon).sample(seed)
    with ExitStack() as both_or_neither:
        if labels is not None:
            stream = both_or_neither.enter_context(atomic_write(labels))
            stream.write("vertex,community\n")
            stream.writelines(f"{vertex},{community}\n" for vertex, community in hypergraph.labels.items())
        qkikuchi.write(hypergraph, output)
    fields = {"vertices": n, "edges": hypergraph.sizes.get(order, 0), "order": order, "seed": seed}
    text = f"Wrote {hypergraph.describe_edges()} on {n:,} vertices to {output} (seed {seed})."
    emit(
        fields | {"file": str(output), "notes": hypergraph.notes},
        "\n".join([text, *hypergraph.notes]),
        as_json,
    )
