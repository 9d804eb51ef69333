"""From a hypergraph to labels, if there is evidence of communities."""

from typing import Any

from qkikuchi.api.recovery import Recovery
from qkikuchi.api.request import Request, Source
from qkikuchi.classical.search import Search
from qkikuchi.progress import Progress, silent


def recover(
    hypergraph: Source,
    communities: int | None = None,
    order: int | None = None,
    level: int | None = None,
    seed: int | None = None,
    *,
    progress: Progress = silent,
    **options: Any,
) -> Recovery:
    """Label the vertices of a hypergraph, a file or a list of edges. On noise, there is no partition."""
    request = Request.of(hypergraph, {"order": order, "level": level, "seed": seed, **options})
    search = Search(
        request.hypergraph, communities, request.seed, request.matrix, **request.test, progress=progress
    )
    return Recovery.of(search, search.find())
