"""The Kikuchi matrix of a hypergraph."""

import numpy as np
from numpy.typing import DTypeLike

from qkikuchi.api.request import Source, as_hypergraph
from qkikuchi.classical.centring import centre
from qkikuchi.classical.operator import KikuchiOperator
from qkikuchi.classical.sizes import choose_sizes


def kikuchi(
    hypergraph: Source,
    level: int,
    theta: float | None = None,
    dtype: DTypeLike = np.float64,
    *,
    order: int | None = None,
    null: str | None = None,
    device: str = "cpu",
) -> KikuchiOperator:
    """Eq. 12 as a SciPy LinearOperator, whose rows are the level-subsets of all vertices in colex order.

    Entries are centred on the degrees. `theta` gives exactly Eq. 10 instead.
    """
    hypergraph = as_hypergraph(hypergraph)
    sizes = choose_sizes(hypergraph, order=order, level=level, null=null, theta=theta)
    return KikuchiOperator(centre(hypergraph, sizes.order, sizes.null, theta), level, dtype, device)
