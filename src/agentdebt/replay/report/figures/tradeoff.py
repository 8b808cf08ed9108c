"""The figure that sets each model's debt against how often its patches work."""

from collections.abc import Iterator

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from agentdebt.core.report.figure_style import GREY, WIDTH, Drawing, plain_ticks, style_of
from agentdebt.core.report.rows import grouped
from agentdebt.core.report.words import in_sentence, listed
from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.report.answers import BASES
from agentdebt.replay.report.results import Results

_AXES = {"passes": "Patches that pass the tests", "compiles": "Patches that compile"}


def drawings(results: Results) -> Iterator[Drawing]:
    """Yield the figure, unless no model has both a rate of working patches and an answer."""
    answers = results.answers
    rates = grouped(filter(None, map(answers.working, results.models)), "measure")
    measure = next((name for name in _AXES if name in rates), "")  # One axis has one meaning.
    points = [
        (rate, debt)
        for rate in rates.get(measure, [])
        if (debt := answers.leading(rate["model"])) and debt["n"]
    ]
    if not points:
        return
    # It is one column wide, so that a phone can show it whole.
    figure = Figure(figsize=(WIDTH / 2, 2.6 + 0.08 * len(points)), layout="constrained")
    panel, label = figure.subplots(), points[0][1]["label"]
    panel.axhline(0, color=GREY, lw=0.6)
    for rate, debt in points:
        style = style_of(results.models.index(rate["model"]))
        x, y, line = rate["mean"], debt["difference"], {"color": style["color"], "lw": 0.7}
        panel.plot(_ends(rate), [y, y], alpha=0.55, **line)
        panel.plot([x, x], _ends(debt), alpha=0.55, **line)
        filling = "white" if debt["undecided"] else style["color"]
        panel.plot(x, y, ls="", label=rate["model"], markerfacecolor=filling, **style)
    panel.plot(1, 0, "*", color="black", markersize=7, label=HUMAN)
    panel.set(
        xlim=(-0.04, 1.04), xlabel=_AXES[measure], ylabel=f"{label} per fix,\nminus the human's"
    )
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    plain_ticks(panel.yaxis, 5)
    longest = max(len(rate["model"]) for rate, _ in points)
    figure.legend(loc="outside lower center", ncols=1 if longest > 22 else 2)
    bases = dict.fromkeys(BASES[debt["basis"]] for _, debt in points)
    drawn = {rate["model"] for rate, _ in points}
    absent = [model for model in results.models if model not in drawn]
    yield Drawing(
        "tradeoff",
        "Debt against working patches",
        f"Each model's {in_sentence(label)} beyond the human's, among {listed(bases)}. "
        f"Lines are {results.confidence} intervals. A hollow mark is undecided, and has no upright "
        "line if too few fixes could be compared."
        + (f" Nothing can be drawn for {listed(absent)}." if absent else ""),
        figure,
    )


def _ends(row: Row) -> list[float]:
    return [float("nan") if row[end] is None else row[end] for end in ("low", "high")]
