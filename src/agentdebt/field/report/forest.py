"""A forest plot for each agent, with a column for each way of comparing."""

import math
from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from agentdebt.code.diffs.smell_kinds import SMELLS
from agentdebt.core.report.figure_style import GREY, Drawing, canvas, legend, stripe
from agentdebt.core.tables.table import Row
from agentdebt.field.report.results import FieldResults, name_of
from agentdebt.field.tables import ALL_AGENTS, MEASURES, VARIANTS

_REACH = 40  # of the odds ratios' axis, in both directions
_FOUND = "#0072B2"
_ROW, _MARGINS = 0.17, 1.5  # inches
_KEYS: dict[str, dict[str, Any]] = {
    "significant": {"marker": "o", "color": _FOUND},
    "not significant": {"marker": "o", "color": GREY, "mfc": "white"},
    "the paper's, on other data": {"marker": "x", "color": "#D55E00"},
}


def figure_name(cohort: str) -> str:
    """Return the file name of a cohort's plot. The pool's has a `+`, which no agent's name can."""
    return "forest-all+agents" if cohort == ALL_AGENTS else f"forest-{cohort}"


def drawings(results: FieldResults) -> Iterator[Drawing]:
    """Yield a forest plot for each agent that has a test."""
    for cohort in results.agents:
        tests = {
            name: own
            for name, own in results.contrasts(cohort).items()
            if name not in SMELLS and any(test["p"] is not None for test in own.values())
        }
        if tests:
            yield _forest(results, cohort, tests)


def _forest(results: FieldResults, cohort: str, tests: dict[str, dict[str, Row]]) -> Drawing:
    blocks = [[n for n in tests if MEASURES[n].is_rate == is_rate] for is_rate in (True, False)]
    blocks = [names for names in blocks if names]
    figure = canvas(_MARGINS + _ROW * len(tests))
    heights = [len(names) for names in blocks]
    panels = figure.subplots(len(blocks), len(VARIANTS), squeeze=False, height_ratios=heights)
    for row, names in zip(panels, blocks, strict=True):
        for panel, variant in zip(row, VARIANTS, strict=True):
            _frame(panel, names)
            for at, name in enumerate(names):
                _estimate(panel, at, tests[name][variant], results)
        row[0].set_yticks(range(len(names)), [MEASURES[name].label for name in names])
    for panel, heading in zip(panels[0], VARIANTS.values(), strict=True):
        panel.set_title(heading.replace(" ", "\n", 1))
    cited = any(test["published_effect"] for own in tests.values() for test in own.values())
    keys = [Line2D([], [], ls="", label=label, **style) for label, style in _KEYS.items()]
    legend(figure, keys if cited else keys[:-1])
    caption = (
        f"Right of the line, the agent has more. Lines are {results.confidence} intervals, "
        "unadjusted for their number; significance is after Benjamini and Hochberg's adjustment. "
        "A triangle lies beyond the axis, and a dash has no test."
    )
    title = f"{name_of(cohort)} against {results.reference} pull requests"
    return Drawing(figure_name(cohort), title, caption, figure)


def _frame(panel: Axes, names: list[str]) -> None:
    stripe(panel, len(names))
    if MEASURES[names[0]].is_rate:
        panel.set(xlim=(-1.1, 1.1), xlabel="Odds ratio")
        panel.set_xticks([_on_log_axis(odds) for odds in (0.1, 1, 10)], ["0.1", "1", "10"])
    else:
        panel.set(xlim=(-1.1, 1.1), xticks=[-1, 0, 1], xlabel="Cliff's delta")


def _estimate(panel: Axes, at: int, test: Row, results: FieldResults) -> None:
    if test["published_effect"]:
        *_, cited = _KEYS.values()
        panel.plot([_on_log_axis(test["published_effect"])], [at], zorder=4, **cited)
    if test["p"] is None:
        panel.text(0.5, at, "\N{EN DASH}", va="center", ha="center", color=GREY)
        return
    is_odds = test["effect_measure"] == "odds_ratio"
    ends = (test[name] for name in ("effect_size", "effect_low", "effect_high"))
    value, low, high = map(_on_log_axis, ends) if is_odds else ends
    style = _KEYS["significant" if results.is_found(test) else "not significant"]
    if abs(value) > 1:
        value, style = math.copysign(1, value), style | {"marker": ">" if value > 0 else "<"}
    panel.plot([low, high], [at, at], color=style["color"], solid_capstyle="butt")
    panel.plot([value], [at], mew=0.9, **style)


def _on_log_axis(odds: float) -> float:
    """Map an odds ratio to the axis, which runs from -1 to 1. Extreme values are clamped."""
    return math.log(max(_REACH**-2, min(odds, _REACH**2)), _REACH)
