"""The options that describe a block model."""

from typing import Annotated

from typer import Option

Vertices = Annotated[int, Option("--n", help="Vertices.")]
Theta = Annotated[float, Option(help="The mean edge probability.")]
Order = Annotated[int | None, Option(help="The size of every edge. [default: that of f, else 4]")]
Communities = Annotated[int | None, Option(help="How many are planted. [default: those of f, else 2]")]
Affinity = Annotated[
    str | None,
    Option("--f", help='The model\'s own f: text like "0000=1 0011=-1", or a .npy file. [default: Eq. 1]'),
]
Whiten = Annotated[
    int | None,
    Option(help="Remove the marginals below this order from f, or from the same-community indicator."),
]
