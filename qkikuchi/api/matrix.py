"""The Kikuchi matrix of a hypergraph."""

import numpy as np
from numpy.typing import DTypeLike

from qkikuchi.api.request import Source, as_hypergraph
from qkikuchi.classical.centring import centre
from qkikuchi.classical.contraction import even_tensor
from qkikuchi.classical.operator import KikuchiOperator
from qkikuchi.classical.sizes import choose_shape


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

    Entries are centred on the degrees. `theta` gives exactly Eq. 10 instead. An odd order p is
    contracted to 2 (p - 1) first.
    """
    hypergraph = as_hypergraph(hypergraph)
    shape = choose_shape(hypergraph, order=order, level=level, null=null, theta=theta)
    tensor = even_tensor(centre(hypergraph, shape.order, shape.null, theta))
    return KikuchiOperator(tensor, level, dtype, device)
