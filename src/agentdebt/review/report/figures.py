"""The Review study's figures: the classifiers against their baselines, and each model by k."""

from collections.abc import Iterator

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from agentdebt.core.report.figure_style import GREY, Drawing, canvas, legend, stripe, style_of
from agentdebt.core.report.rows import grouped, where
from agentdebt.review.report.results import INPUTS, METHODS, ReviewResults
from agentdebt.review.tables import ALL


def drawings(results: ReviewResults) -> Iterator[Drawing]:
    if results.measured("diff"):
        caption = f"Four categories, by pull request, with {results.confidence} intervals."
        yield Drawing("classifiers", "Labelling and routing", caption, _classifiers(results))
    if any(row["answered"] for row in results.quality):
        caption = "Means of the answered comments. " + " ".join(
            f"{name}." for metric, name in results.measures.items() if metric == "judge"
        )
        yield Drawing("depth", "Each model by the number of past reviews", caption, _depth(results))


def _classifiers(results: ReviewResults) -> Figure:
    figure = canvas(1.7)
    ours, theirs = style_of(0), {"color": GREY, "marker": "x"}
    for panel, (given, title) in zip(figure.subplots(1, 2), INPUTS.items(), strict=True):
        rows = results.measured(given)
        stripe(panel, len(rows))
        for at, row in enumerate(rows.values()):
            panel.hlines(at, row["macro_f1_low"], row["macro_f1_high"], color=ours["color"])
            panel.plot(row["macro_f1"], at, **ours)
            if row["published_in"]:
                panel.plot(row["published_macro_f1"], at, **theirs)
        panel.set(title=title, xlabel="Macro-F1", xlim=(0, 1.02))
        panel.set_yticks(range(len(rows)), [METHODS[name] for name in rows])
    keys = {"Measured": ours, "Published": theirs}
    legend(figure, [Line2D([], [], ls="", label=name, **style) for name, style in keys.items()])
    return figure


def _depth(results: ReviewResults) -> Figure:
    figure, by_model = canvas(2.1), grouped(where(results.quality, category=ALL), "model")
    panels = figure.subplots(1, len(results.measures))
    for panel, (metric, name) in zip(panels, results.measures.items(), strict=True):
        for at, rows in enumerate(by_model.values()):
            ks = [row["k"] for row in rows]
            panel.plot(ks, [row[metric] for row in rows], **style_of(at))
            panel.set(title=name.partition(" (")[0], xlabel="k", xticks=ks)
        # From zero, or noise would fill the panel.
        low, high = panel.get_ylim()
        panel.set_ylim((0, 10) if metric == "judge" else (min(low, 0), 1.1 * max(high, 0.01)))
    legend(figure, [Line2D([], [], label=name, **style_of(at)) for at, name in enumerate(by_model)])
    return figure
