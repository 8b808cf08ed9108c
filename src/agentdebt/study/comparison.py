"""The report's section that sets Replay's experiment against the Field study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from agentdebt.code.analyzers.catalogue import labels_of, leading_first, read_catalogue
from agentdebt.code.analyzers.registry import SERVERLESS
from agentdebt.code.languages.registry import LANGUAGES, key_of
from agentdebt.core.report import numbers
from agentdebt.core.report.figure_style import Drawing, canvas, legend, stripe, style_of
from agentdebt.core.report.listing import Listing, count, estimate, words
from agentdebt.core.report.rows import grouped
from agentdebt.core.report.section import Exhibits, write_section
from agentdebt.core.report.study import StudyResults, WrittenTables
from agentdebt.core.tables.table import Row
from agentdebt.field import tables as field
from agentdebt.field.report.results import name_of
from agentdebt.replay.tables.answers import ANSWERS
from agentdebt.replay.tables.findings import PROJECTS

_STUDIES = {"Replay": "Replay: against the human's fix", "Field": "Field: against like changes"}
_ACROSS = 3  # panels


@dataclass(frozen=True)
class Comparison(StudyResults):
    """The answers of both studies on the metrics that both have, in shares of a typical change."""

    rows: list[Row]


def read_comparison(tables: WrittenTables, catalogue: Path, title: str, alpha: float) -> Comparison:
    """Read both studies' answers, on a scale that they share."""
    metrics = leading_first(read_catalogue(catalogue, SERVERLESS))
    labels = labels_of(own for own in metrics if own.primary)
    # Each study names a metric by language only if it has several languages itself.
    apart = read_catalogue(catalogue, SERVERLESS, list(map(key_of, LANGUAGES)))
    split = {(own.analyzer, own.name): own for own in apart if own.measured_as}

    def scaled(study: str, author: str, metric: str, row: Row) -> Row:
        if own := split.get((row["analyzer"], metric)):
            author, metric = f"{author}, {own.languages[0].capitalize()}", str(own.measured_as)
        ends = {"share": "difference", "share_low": "low", "share_high": "high"}
        shares = {name: numbers.ratio(row[column], row["typical"]) for name, column in ends.items()}
        label = labels.get((row["analyzer"], metric))
        return row | shares | {"study": study, "author": author, "label": label}

    rows = [scaled("Replay", r["model"], r["metric"], r) for r in tables.rows(ANSWERS)]
    rows += (
        scaled("Field", name_of(r["cohort"]), r["measure"], r) for r in tables.rows(field.ANSWERS)
    )
    by_label = grouped([row for row in rows if row["share"] is not None], "label")
    shared = (by_label.get(label, []) for label in labels.values())
    rows = [row for own in shared if len(grouped(own, "study")) == len(_STUDIES) for row in own]
    sources = *tables.rows(PROJECTS), *tables.rows(field.REPOSITORIES)
    return Comparison(title, alpha, any(row["synthetic"] for row in sources), rows)


def write_comparison(results: Comparison, section: Path, top: Path) -> None:
    """Write the section's HTML, its figure and its files for a paper."""
    listing = Listing(
        "comparison-answers",
        "The answers of both studies",
        "Each difference is a share of a typical change by the other side.",
        [
            words("Author", "author"),
            words("Study", "study"),
            words("Verdict", "verdict"),
            estimate("Difference", "share"),
            count("n", "n"),
        ],
        results.rows,
        words("Measure", "label"),
    )
    exhibits = Exhibits([listing], _drawings(results), iter(()))
    write_section(results, exhibits, "agentdebt.study", "comparison.html", section, top)


def _drawings(results: Comparison) -> Iterator[Drawing]:
    if not (by_label := grouped(results.rows, "label")):
        return
    authors = sorted(grouped(results.rows, "study", "author"), key=lambda own: own[0] != "Replay")
    across = min(_ACROSS, len(by_label))
    down = -(-len(by_label) // across)
    figure = canvas(0.6 + down * (0.6 + 0.16 * len(authors)))
    panels = figure.subplots(down, across, squeeze=False)
    for panel, (label, rows) in zip(panels.flat, by_label.items(), strict=False):
        _forest(panel, rows, authors)
        panel.set_title(label)
    for panel in panels.flat[len(by_label) :]:
        panel.remove()
    for panel in panels[:, 0]:
        panel.set_yticks(range(len(authors)), [author for _, author in authors])
    keys = enumerate(_STUDIES.values())
    legend(figure, [Line2D([], [], ls="", label=label, **style_of(at)) for at, label in keys])
    caption = (
        "Right of the line, the agent adds more. A difference is a share of the other side's "
        "typical change: of the human's fix in Replay, and of the baseline's 100 changed lines in "
        f"Field. Lines are {results.confidence} intervals, and a hollow mark is undecided."
    )
    yield Drawing("comparison", "The experiment against the field", caption, figure)


def _forest(panel: Axes, rows: Sequence[Row], authors: list[tuple[str, str]]) -> None:
    stripe(panel, len(authors))
    for row in rows:
        at, share = authors.index((row["study"], row["author"])), row["share"]
        style = style_of(list(_STUDIES).index(row["study"]))
        if row["share_low"] is not None:
            panel.plot([row["share_low"], row["share_high"]], [at, at], color=style["color"])
        panel.plot(share, at, mfc="white" if row["undecided"] else style["color"], **style)
    # The widest interval would squeeze all others, so the marks decide how far the axis goes.
    marks = [0, *(row["share"] for row in rows)]
    panel.set_xlim(1.3 * min(marks) - 1, 1.3 * max(marks) + 1)
    panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5]))
    panel.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
