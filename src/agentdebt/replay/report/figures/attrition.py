"""The figure of the flow from issues to tasks to each author's patches."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from agentdebt.core.report.figure_style import GREY, Drawing, canvas, legend
from agentdebt.core.report.rows import total
from agentdebt.replay.report.results import Results

_STATUSES = {
    "applied": ("#0072B2", ""),
    "empty": ("#F0E442", "||||"),
    "broken": ("#E69F00", "/////"),
    "unappliable": ("#CC79A7", "xxxxx"),
    "missing": ("#FFFFFF", ""),
}
_ROW = 0.19  # inches


def drawings(results: Results) -> Iterator[Drawing]:
    """Yield the figure of attrition."""
    heights = [2.6 + len(results.exclusions), 0.6 + len(results.authors)]
    figure = canvas(1.1 + _ROW * sum(heights))
    issues, patches = figure.subplots(2, height_ratios=heights)
    _issues(issues, results)
    _patches(patches, results)
    keys = [
        Patch(facecolor=colour, hatch=hatch, edgecolor="black", lw=0.5, label=status)
        for status, (colour, hatch) in _STATUSES.items()
    ]
    legend(figure, keys)
    yield Drawing(
        "attrition",
        "From issues to patches",
        "Each issue is excluded for one reason or becomes a task, and each task has one status for "
        "each author. The sums are in the legend's order. Only applied patches enter RQ2 and RQ3.",
        figure,
    )


def _issues(panel: Axes, results: Results) -> None:
    issues, tasks = (total(results.projects, column) for column in ("issues", "tasks"))
    steps = [("closed issues", 0, issues, "#333333", f"{issues:,}")]
    left = issues
    for reason, count in results.exclusions.items():
        left -= count
        steps.append((reason, left, count, "#CCCCCC", f"\N{MINUS SIGN} {count:,}"))
    steps.append(("tasks", 0, tasks, "#333333", f"= {tasks:,}"))
    names, starts, sizes, colours, labels = zip(*steps, strict=True)
    panel.barh(range(len(steps)), sizes, 0.7, starts, color=colours, edgecolor=GREY, lw=0.5)
    excluded = "" if results.exclusions else ": none is excluded"
    _frame(panel, f"Issues{excluded}", list(names), list(labels), issues)


def _patches(panel: Axes, results: Results) -> None:
    outcomes = [results.outcomes(author) for author in results.authors]
    ends = [0] * len(outcomes)
    for status, (colour, hatch) in _STATUSES.items():
        sizes = [own[status] for own in outcomes]
        look = {"color": colour, "hatch": hatch, "edgecolor": "black", "linewidth": 0.5}
        panel.barh(range(len(ends)), sizes, 0.7, ends, **look)  # type: ignore[arg-type]
        ends = [end + size for end, size in zip(ends, sizes, strict=True)]
    sums = [
        " + ".join(f"{own[status]:,}" for status in _STATUSES) + f" = {end:,}"
        for own, end in zip(outcomes, ends, strict=True)
    ]
    _frame(panel, "Tasks, by the status of each author's patch", results.authors, sums, max(ends))


def _frame(panel: Axes, title: str, names: list[str], labels: list[str], whole: int) -> None:
    panel.set(xlim=(0, 1.005 * whole or 1), ylim=(len(names) - 0.5, -0.5), xticks=[])
    panel.set_title(title, loc="left", fontweight="bold")
    panel.set_yticks(range(len(names)), names)
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    for at, label in enumerate(labels):
        place = (1, at), (4, 0), panel.get_yaxis_transform(), "offset points"
        panel.annotate(label, *place, va="center", fontsize=7)
