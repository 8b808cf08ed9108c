"""The figure of compounding: each model's releases minus the human's, in three ways."""

import textwrap
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from agentdebt.core.report import numbers
from agentdebt.core.report.figure_style import (
    GREY,
    Drawing,
    canvas,
    column_heading,
    in_parts,
    legend,
    numbered,
    plain_ticks,
    style_of,
    write_in_panel,
)
from agentdebt.core.report.rows import grouped
from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import split_repetition
from agentdebt.replay.report.comparisons import label_of
from agentdebt.replay.report.growth import TRAJECTORIES
from agentdebt.replay.report.results import MOST_TRACED, Results
from agentdebt.replay.tables.chains import ADDED_UP, CARRIED, CHAINED

_MOST_PROJECTS, _MOST_MODELS = 4, 5  # in one figure
_ACCOUNT = "Above a panel: the fixes that are the model's; conflicts; its lines that are left"
_STYLES: dict[str, dict[str, Any]] = {
    ADDED_UP: {"color": GREY, "ls": "--", "lw": 0.9},
    CARRIED: {"color": style_of(0)["color"], "lw": 1.2},
    CHAINED: {"color": style_of(1)["color"], "lw": 1.2, "ls": (0, (1, 0.8))},
}


def drawings(results: Results) -> Iterator[Drawing]:
    """Yield the leading metric's trajectories, with a row per project and a column per model."""
    if not (metric := results.growth.leading(results.models)):
        return
    able = [p for p in results.projects if p["language"] in metric.languages and p["releases"]]
    largest = sorted(able, key=lambda project: -project["released_tasks"])[:MOST_TRACED]
    traced = [own["project"] for own in largest if own["released_tasks"]]
    if not (points := [*results.growth.points(traced, metric)]):
        return
    for point in points:
        point["first"], _ = split_repetition(point["model"])
    panels, drawn = grouped(points, "project", "first"), grouped(points, "trajectory")
    projects_in_all = numbers.counted(len(results.projects), "project")
    selection = f"Drawn: {len(traced)} of {projects_in_all}, by released tasks."
    measure = f"{label_of(metric)}, minus the human's"
    parts = product(in_parts(traced, _MOST_PROJECTS), in_parts(results.models, _MOST_MODELS))
    for at, (projects, models) in enumerate(parts):
        figure = canvas(1.1 + (1.4 if CHAINED in drawn else 1.2) * len(projects))
        grid = figure.subplots(len(projects), len(models), squeeze=False, sharex="row")
        for row, project in zip(grid, projects, strict=True):
            row[0].set_ylabel(textwrap.fill(project, 18), fontsize=7)
            for panel, model in zip(row, models, strict=True):
                _draw(panel, panels.get((project, model), []), model)
        for top, bottom, model in zip(grid[0], grid[-1], models, strict=True):
            column_heading(
                top, textwrap.fill(model, 80 // len(models)), 22 if CHAINED in drawn else 14
            )
            bottom.set_xlabel("release, in order")
        keys = (name for name in TRAJECTORIES if name in drawn)
        lines = [Line2D([], [], label=TRAJECTORIES[key], **_STYLES[key]) for key in keys]
        legend(figure, lines, _ACCOUNT if CARRIED in drawn else None)
        figure.supylabel(textwrap.fill(measure, 12 + 18 * len(projects)), fontsize=8)
        figure.align_ylabels(grid[:, 0])
        yield Drawing(
            numbered("compounding", at),
            "Each model's releases against the human's" + (", continued" if at else ""),
            "Production code, from the release before a project's first task. A patch that does "
            "less than the fix also lowers a line. The counts above a panel are of the last "
            "release, in their history's colour. Faint lines are repetitions. Each panel has its "
            f"own scale. {selection}",
            figure,
        )


def _draw(panel: Axes, points: list[Row], model: str) -> None:
    begun = [point["position"] for point in points if point["coverage"] is not None]
    shown = [point for point in points if point["position"] >= min(begun, default=0) - 1]
    panel.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    if not any(point["coverage"] and point["difference"] is not None for point in shown):
        write_in_panel(panel, "no patch counts")
        panel.set_yticks([])
        return
    panel.axhline(0, color="black", lw=0.5)
    for (author, trajectory), own in grouped(shown, "model", "trajectory").items():
        at, values = (
            np.array([p[name] for p in own], float) for name in ("position", "difference")
        )
        panel.plot(at + 1, values, alpha=1 if author == model else 0.3, **_STYLES[trajectory])
        if author == model and trajectory != ADDED_UP:
            place = (
                (1, 1),
                (0, 10 if trajectory == CHAINED else 2),
                "axes fraction",
                "offset points",
            )
            colour = _STYLES[trajectory]["color"]
            panel.annotate(_account(own[-1]), *place, ha="right", fontsize=7, color=colour)
    plain_ticks(panel.yaxis)
    if not any(point["difference"] for point in shown):
        panel.set_yticks([0])


def _account(last: Row) -> str:
    if last["conflicts"] is None:
        return "unfinished"
    coverage, left = numbers.percent(last["coverage"]), numbers.percent(last["survival"])
    return f"{coverage}; {numbers.count(last['conflicts'])}; {left} left"
