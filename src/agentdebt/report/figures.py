"""One figure for each question."""

import math
from collections.abc import Callable
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from agentdebt.config.schema import HUMAN
from agentdebt.report.results import SCOPES, VARIANTS, Results, about, where
from agentdebt.report.sentences import number
from agentdebt.tables.columns import BM25_METHODS

# Okabe and Ito's palette, with a marker each for print in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vP"
_WIDTH = 9.5
_MOST_PROJECTS = 12


def save_figures(results: Results, folder: Path) -> dict[str, bytes]:
    """Write each figure as SVG, with the same bytes for the same tables."""
    drawers: dict[str, Callable[[Results], Figure | None]] = {
        "localization": _localization,
        "debt": _debt,
        "evolution": _evolution,
    }
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(
            {
                "svg.hashsalt": "agentdebt",
                "font.size": 9,
                "axes.titlesize": 10,
                "axes.spines.top": False,
                "axes.spines.right": False,
                "figure.constrained_layout.use": True,
                "text.parse_math": False,
            }
        )
        for name, draw in drawers.items():
            figure = (results.models and draw(results)) or _nothing_to_draw()
            if results.synthetic:
                figure.suptitle("SYNTHETIC DATA: generated projects, scripted models", color="#a40")
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
    return {name: (folder / f"{name}.svg").read_bytes() for name in drawers}


def _localization(results: Results) -> Figure:
    figure = Figure(figsize=(_WIDTH, 4))
    panels = figure.subplots(1, len(SCOPES), sharey=True)
    for panel, (scope, title) in zip(panels, SCOPES.items(), strict=True):
        for variant, dashes in zip(VARIANTS, ("-", ":"), strict=True):
            means = results.scores(scope, variant, "f1")
            for index, model in enumerate(results.models):
                fill = "full" if variant == "registered" else "none"
                colour, marker = _style(index)
                panel.plot(means.loc[model], dashes, c=colour, marker=marker, fillstyle=fill)
        reference = results.reference(scope, "registered", "f1").mean()
        label = f"reference, no model: BM25's top {BM25_METHODS}"
        (line,) = panel.plot(reference, "x--", c="#999999", lw=2.5, zorder=1, label=label)
        panel.set(title=title, ylim=(-0.03, 1.03))
    panels[0].set_ylabel("Mean F1 against the human's patch")
    styles = zip(VARIANTS.values(), ("-", ":"), strict=True)
    variants = (Line2D([], [], c="black", lw=1, ls=ls, label=name) for name, ls in styles)
    _legend(figure, results, *variants, line)
    return figure


def _debt(results: Results) -> Figure | None:
    if not results.debt["model"].isin(results.models).any():
        return None
    metrics, models = results.headline_metrics, results.models
    figure = Figure(figsize=(_WIDTH, 1.7 + 0.55 * len(models)))
    panels = figure.subplots(len(SCOPES), len(metrics), sharex="col", sharey=True, squeeze=False)
    for row, (scope, scope_title) in zip(panels, SCOPES.items(), strict=True):
        for panel, metric in zip(row, metrics, strict=True):
            rows = where(results.debt, scope=scope, **about(metric)).set_index("model")
            excess = (rows["mean"] - rows["human_mean"]).reindex(models)
            bars = panel.barh(
                range(len(models)), excess, color=[_style(i)[0] for i in range(len(models))]
            )
            panel.bar_label(bars, fmt=lambda value: number(value, 1), padding=2, fontsize=8)
            panel.axvline(0, c="black", lw=0.8)
            panel.use_sticky_edges = False
            panel.margins(x=0.35)
            panel.set_yticks(range(len(models)), models)
            panel.set_ylim(len(models) - 0.4, -0.6)
        row[0].set_ylabel(scope_title.replace(" code", "\ncode"))
    for panel, metric in zip(panels[0], metrics, strict=True):
        panel.set_title(metric.label)
    figure.supxlabel("Added by the model, minus added by the human: mean per task", fontsize=9)
    return figure


def _evolution(results: Results) -> Figure | None:
    metric = results.headline_metrics[-1]
    points = where(results.trajectories, scope="all", **about(metric))
    traced = results.projects[
        results.projects["project"].isin(points["project"][points["model"] != HUMAN])
    ]
    names = traced.nlargest(_MOST_PROJECTS, "released_tasks")["project"].sort_values()
    if names.empty:
        return None
    columns = min(len(names), 4)
    rows = math.ceil(len(names) / columns)
    figure = Figure(figsize=(_WIDTH, 1.4 + 2 * rows))
    for position, name in enumerate(names, 1):
        panel = figure.add_subplot(rows, columns, position, title=name, xlabel="Release")
        series = where(points, project=name).pivot(
            index="position", columns="model", values="value"
        )
        panel.axhline(0, c="black", lw=0.8)
        for index, model in enumerate(results.models):
            if model in series:
                colour, marker = _style(index)
                panel.plot(series[model] - series[HUMAN], c=colour, marker=marker, ms=3, lw=1)
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.supylabel(f"{metric.label}: model minus human", fontsize=9)
    _legend(figure, results)
    return figure


def _nothing_to_draw() -> Figure:
    figure = Figure(figsize=(_WIDTH, 0.9))
    figure.text(0.5, 0.3, "There are no data to draw.", ha="center")
    return figure


def _legend(figure: Figure, results: Results, *more: Line2D) -> None:
    lines = [
        Line2D([], [], c=_style(index)[0], marker=_style(index)[1], label=model)
        for index, model in enumerate(results.models)
    ]
    figure.legend(handles=[*lines, *more], loc="outside lower center", ncols=4, frameon=False)


def _style(index: int) -> tuple[str, str]:
    return _COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)]
