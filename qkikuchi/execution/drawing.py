"""A block as an image: a circuit diagram of its parts, then one of its dearest part, and so on down."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from qkikuchi.errors import TooLarge
from qkikuchi.ir.block import Block, Op, Repeat, lay_out
from qkikuchi.ir.cost import Accountant
from qkikuchi.ir.gates import Gate
from qkikuchi.ir.outline import bare

_MOST_BOXES = 9
_LONGEST_BODY = 200_000  # steps; a longer one is not listed just to be drawn
_INK, _PLAIN, _OPENED = "#22303c", "#eef2f5", "#ffd9a0"


def diagram(block: Block, depth: int = 4) -> Figure:
    if not _is_listable(block):
        raise TooLarge(f"{block.name} has too many steps for a diagram. Try fewer rounds, or no image.")
    count = Accountant()
    chain = list(_dearest_chain(block, depth, count))
    heights = [len(_lines(link)) + 1.5 for link in chain]
    figure = Figure(figsize=(14, 0.36 * sum(heights)), layout="constrained")
    panels = figure.subplots(len(chain), squeeze=False, height_ratios=heights)[:, 0]
    for axes, link, opened in zip(panels, chain, [*chain[1:], None], strict=True):
        spent = count(link)
        axes.set_title(
            f"{link.name}: {spent.qubits:,} qubits, {spent.toffoli:.3g} Toffolis", loc="left", color=_INK
        )
        _draw_body(axes, link, opened)
    return figure


def _dearest_chain(block: Block, depth: int, count: Accountant) -> Iterator[Block]:
    for _ in range(max(depth, 1)):
        yield block
        totals: dict[Block, int] = {}
        for child, times, _framing in block.uses():
            part = bare(child)
            if not isinstance(part, Gate) and _is_listable(part):
                totals[part] = totals.get(part, 0) + times * count(child).gates
        if not totals:
            return
        block = max(totals, key=totals.__getitem__)


def _is_listable(block: Block) -> bool:
    return sum(use.times for use in block.uses()) <= _LONGEST_BODY


def _lines(block: Block) -> dict[str, set[int]]:
    layout = lay_out(block.registers | block.scratch)
    return {f"{name} ({len(wires)})": set(wires) for name, wires in layout.items() if wires}


def _draw_body(axes: Axes, block: Block, opened: Block | None) -> None:
    lines = _lines(block)
    steps: list[Op | None] = list(block.body)
    if (hidden := len(steps) - _MOST_BOXES + 1) > 1:
        steps[_MOST_BOXES - 3 : -2] = [None]
    axes.hlines(range(len(lines)), -0.55, _MOST_BOXES - 0.45, color=_INK, linewidth=0.7, zorder=0)
    for column, step in enumerate(steps):
        rows = [
            row for row, wires in enumerate(lines.values()) if step is None or wires.intersection(step.wires)
        ]
        top, bottom = min(rows, default=0) - 0.42, max(rows, default=0) + 0.42
        colour = _OPENED if step and opened and bare(step.block).name == opened.name else _PLAIN
        axes.add_patch(
            Rectangle(
                (column - 0.46, top), 0.92, bottom - top, facecolor=colour, edgecolor=_INK if step else "none"
            )
        )
        if step:  # a box may span a register that it does not touch
            axes.plot([column - 0.46] * len(rows), rows, "o", color=_INK, markersize=3)
        label = _label(step.block) if step else f"{hidden:,} more steps"
        axes.text(
            column,
            (top + bottom) / 2,
            label,
            ha="center",
            va="center",
            fontsize=8,
            color=_INK,
            parse_math=False,
        )
    axes.set(xlim=(-0.6, _MOST_BOXES - 0.4), ylim=(len(lines) - 0.4, -0.6), xticks=[])
    axes.set_yticks(range(len(lines)), list(lines), fontsize=9)
    axes.tick_params(length=0)
    axes.set_frame_on(False)


def _label(block: Block) -> str:
    if isinstance(block, Repeat):
        return f"{_label(block.block)} x {block.times:,}"
    return block.name.replace("(", "\n(", 1) if len(block.name) > 20 else block.name
