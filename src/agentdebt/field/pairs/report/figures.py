"""The figures of each pair's states, and of the gaps between the cohorts."""

from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from agentdebt.code.pairs.states import STATES
from agentdebt.core.report.figure_style import GREY, Drawing, canvas, legend, plain_ticks, stripe
from agentdebt.core.report.rows import where
from agentdebt.core.tables.table import Row
from agentdebt.field.pairs.report.results import PairResults
from agentdebt.field.pairs.tables import ALL, ESTIMATES, PAIRS, SMALL
from agentdebt.field.report.results import name_of
from agentdebt.field.tables import ALL_AGENTS

_FILLS = (
    ("#0072B2", ""),
    ("#CC79A7", "xxxx"),
    ("#56B4E9", "...."),
    ("#E69F00", "////"),
    ("#DDD", ""),
)
_SHOWN = "crude", "standardised", "without_tests"


def drawings(results: PairResults) -> Iterator[Drawing]:
    """Yield the figures of states and of gaps for each variant."""
    for variant in results.variants:
        mark, cohorts = results.mark(variant), (ALL_AGENTS, results.reference)
        states = where(results.states, variant=variant, sample="partners", band=ALL)
        if states := [row for cohort in cohorts for row in where(states, cohort=cohort)]:
            title = f"States of the matched partners ({mark})"
            caption = "Shares of all that have a state."
            yield Drawing(f"states-{variant}", title, caption, _states(states, mark))
        gaps = where(results.gaps, variant=variant)
        if gaps := [row for row in gaps if row["estimate"] in _SHOWN]:
            title = f"The agents' matched rate minus their partners' ({mark})"
            caption = f"Lines are {results.confidence} intervals from a bootstrap of repositories."
            yield Drawing(f"gaps-{variant}", title, caption, _gaps(gaps, mark))


def _panel_per_pair() -> tuple[Figure, list[Axes]]:
    figure = canvas(1.9)
    panels = figure.subplots(1, len(PAIRS))
    for panel, pair in zip(panels, PAIRS.values(), strict=True):
        panel.set_title(pair.label.replace(" and ", " and\n"))
    return figure, list(panels)


def _states(rows: list[Row], mark: str) -> Figure:
    figure, panels = _panel_per_pair()
    styles: list[dict[str, Any]] = [
        {"facecolor": fill, "hatch": hatch, "edgecolor": "white", "lw": 0} for fill, hatch in _FILLS
    ]
    names = list(dict.fromkeys(row["cohort"] for row in rows))
    for panel, pair in zip(panels, PAIRS, strict=True):
        for row in where(rows, pair=pair):
            left = 0
            for state, style in zip(STATES, styles, strict=True):
                width = 100 * row[state] / row["n"]
                panel.barh(names.index(row["cohort"]), width, left=left, **style)
                left += width
        panel.set(xlim=(0, 100), ylim=(1.5, -0.5), yticks=[])
    panels[0].set_yticks(range(len(names)), map(name_of, names))
    labels = (state.replace("_", " ") for state in STATES)
    keys = [Patch(label=label, **style) for label, style in zip(labels, styles, strict=True)]
    legend(figure, keys, f"Percent; {mark}")
    return figure


def _gaps(rows: list[Row], mark: str) -> Figure:
    figure, panels = _panel_per_pair()
    ends = (row[name] or 0 for row in rows for name in ("gap", "gap_low", "gap_high"))
    reach = 108 * max(map(abs, ends)) or 1
    for panel, pair in zip(panels, PAIRS, strict=True):
        stripe(panel, len(_SHOWN))
        for row in where(rows, pair=pair):
            at, colour = _SHOWN.index(row["estimate"]), GREY if row["small"] else "black"
            if row["gap_low"] is not None:
                panel.plot([100 * row["gap_low"], 100 * row["gap_high"]], [at, at], color=colour)
            fill = "white" if row["small"] else colour
            panel.plot([100 * row["gap"]], [at], "o", color=colour, mfc=fill)
        panel.set(xlim=(-reach, reach))
        plain_ticks(panel.xaxis, 4)
    panels[0].set_yticks(range(len(_SHOWN)), [ESTIMATES[name] for name in _SHOWN])
    few = f"fewer than {SMALL} on a side"
    key = Line2D([], [], ls="", marker="o", color=GREY, mfc="white", label=few)
    legend(figure, [key], f"Percentage points; {mark}")
    return figure
