"""The figures' shared style: a paper's width, and marks that can be told apart without colour."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from agentdebt.core.report import numbers

WIDTH = 7.0  # inches: both columns of a journal's page
TALLEST = 8.5
GREY = "#666666"
SETTINGS: dict[Any, Any] = {
    "svg.hashsalt": "agentdebt",
    "pdf.fonttype": 42,  # TrueType; publishers refuse Type 3
    "text.parse_math": False,
    "text.hinting": "none",  # or the layout would measure text narrower than it is drawn
    "font.size": 7.5,
    "axes.titlesize": 7.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "xtick.major.size": 2,
    "ytick.major.size": 2,
    "xtick.major.pad": 2,
    "ytick.major.pad": 2,
    "lines.linewidth": 1,
    "lines.markersize": 4,
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
}
# Okabe and Ito's palette. Seven colours and nine markers give 63 different pairs.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP<>X"

Item = TypeVar("Item")


class Drawing(NamedTuple):
    """A Matplotlib figure that is still to be saved, with its title and caption."""

    name: str  # of its files
    title: str
    caption: str
    figure: Figure


def canvas(height: float) -> Figure:
    """Return an empty figure as wide as a paper's page, and `height` inches high."""
    return Figure(figsize=(WIDTH, height), layout="constrained")


def style_of(index: int) -> dict[str, Any]:
    """Return the colour and marker of the study's model at this position."""
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def legend(figure: Figure, keys: Sequence[Artist], title: str | None = None) -> None:
    """Put a legend below the figure, in as many columns as fit."""
    longest = max(len(str(key.get_label())) for key in keys)
    columns = max(1, min(len(keys), 115 // (longest + 8)))
    figure.legend(handles=keys, loc="outside lower center", ncols=columns, title=title)


def plain_ticks(axis: Axis, ticks: int = 3) -> None:
    """Label an axis with full values, since an exponent or offset in the corner is overlooked."""
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value)))


def column_heading(panel: Axes, text: str, points_above: float) -> None:
    """Put a heading over a column of panels, above the first panel's own title."""
    place = (0.5, 1), (0, points_above), "axes fraction", "offset points"
    panel.annotate(text, *place, ha="center", fontsize=8)


def stripe(panel: Axes, rows: int) -> None:
    """Draw a forest plot's background: a line at zero, and striped rows counted from the top."""
    panel.axvline(0, color="black", lw=0.6, zorder=1)
    for at in range(0, rows, 2):
        panel.axhspan(at - 0.5, at + 0.5, color="#F2F2F2", lw=0, zorder=0)
    panel.set(ylim=(rows - 0.4, -0.6), yticks=[])
    panel.tick_params(axis="y", length=0)
    panel.spines["left"].set_visible(False)


def write_in_panel(panel: Axes, text: str) -> None:
    """Write a grey remark in the middle of a panel."""
    panel.text(0.5, 0.5, text, transform=panel.transAxes, ha="center", va="center", color=GREY)


def in_parts(items: Sequence[Item], most: int) -> Iterator[Sequence[Item]]:
    """Split the items into as few parts of at most `most` as possible, all of similar size."""
    parts = -(-len(items) // max(most, 1))
    for part in range(parts):
        yield items[-(-part * len(items) // parts) : -(-(part + 1) * len(items) // parts)]


def numbered(name: str, index: int) -> str:
    """Return the file name of a figure's part: `name` for the first, then `name-2` and so on."""
    return f"{name}-{index + 1}" if index else name


def _tick(value: float) -> str:
    text = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.3g}".replace("e-0", "e-")
    return text.replace("-", numbers.MINUS)
