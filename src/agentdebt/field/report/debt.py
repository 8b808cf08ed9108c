"""The tables and figures on who owns the debt, how long it lasts, and which changes have none."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from agentdebt.core.report import numbers
from agentdebt.core.report.figure_style import GREY, Drawing, canvas, legend, style_of
from agentdebt.core.report.listing import Listing, count, numeric, percent, prose, under, words
from agentdebt.core.report.rows import grouped, rows_of, total, where
from agentdebt.core.tables.table import Row
from agentdebt.field.debt.tables import EARLIER, WHY_NOT_COMPARED
from agentdebt.field.report.results import FieldResults, findings_of, name_of
from agentdebt.field.tables import ALL_AGENTS, MEASURED

_AGES = 30, 90, 365  # days
_FEWEST = 10  # findings that are still followed, for a share of them to be shown
_COHORT = words("Cohort", "cohort", show=name_of)


def debt_listings(results: FieldResults) -> Iterator[Listing]:
    """Yield the tables of today's owners, of survival, of lone commits and of statuses."""
    yield from (make(results) for make in (_owners, _survival, _lone, _statuses))


def debt_drawings(results: FieldResults) -> Iterator[Drawing]:
    """Yield the agents' shares by month, and the survival curves."""
    agents = [cohort for cohort in results.agents if cohort != ALL_AGENTS]
    colours = {cohort: style_of(at)["color"] for at, cohort in enumerate(agents)}
    if owned := [row for row in results.ownership if row["cohort"] in colours]:
        figure, panels = _panels(owned, colours)
        for panel, cohort, rows in panels:
            months = np.array([row["month"] for row in rows], "datetime64[M]")
            for column, line in (("finding_share", ".-"), ("line_share", ":")):
                panel.plot(months, [row[column] for row in rows], line, color=colours[cohort], ms=2)
            panel.xaxis.set_major_locator(ticks := AutoDateLocator(minticks=2, maxticks=5))
            panel.xaxis.set_major_formatter(ConciseDateFormatter(ticks, show_offset=False))
        for panel in figure.axes:
            panel.set_ylim(0, max(0.1, panel.get_ylim()[1]))
        caption = (
            "A solid line is the share of all that lie in the agent's lines, at each month's end. "
            "A dotted one is its share of the lines. Solid above dotted means more than its share."
        )
        yield Drawing("ownership", "Who wrote the smells and violations", caption, figure)
    colours[results.reference] = GREY
    followed = [r for r in results.survival if r["cohort"] in colours and r["at_risk"] >= _FEWEST]
    if followed:
        figure, panels = _panels(followed, colours)
        for panel, cohort, rows in panels:
            days, shares = [0, *(r["days"] for r in rows)], [1, *(r["survival"] for r in rows)]
            panel.step(days, shares, where="post", color=colours[cohort])
            panel.set(xlabel="Days since it landed", ylim=(0, 1.02))
        caption = (
            "The share that is still there, by the cohort that introduced it. A curve ends where "
            f"fewer than {_FEWEST} were followed. One clean-up can end many, so they are no test."
        )
        yield Drawing("survival", "How long smells and violations last", caption, figure)


def _panels(
    rows: Sequence[Row], colours: dict[str, str]
) -> tuple[Figure, list[tuple[Axes, str, list[Row]]]]:
    """Return a figure with a panel for each kind of finding, and each cohort's rows in each."""
    kinds, figure, drawn = grouped(rows, "language", "analyzer"), canvas(2.5), []
    for panel, kind in zip(figure.subplots(1, len(kinds), squeeze=False)[0], kinds, strict=True):
        panel.set_title(_kind(*kind))
        panel.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5]))
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        drawn += [(panel, cohort, own) for cohort, own in grouped(kinds[kind], "cohort").items()]
    shown = [cohort for cohort in colours if where(rows, cohort=cohort)]
    legend(figure, [Line2D([], [], color=colours[own], label=name_of(own)) for own in shown])
    return figure, drawn


def _kind(language: str, analyzer: str) -> str:
    return f"{findings_of(analyzer).capitalize()} in {language.capitalize()}"


def _owners(results: FieldResults) -> Listing:
    return Listing(
        "field-owners",
        "Who wrote today's code and its debt",
        "Production code, without generated files. A line is that of the last change that did more "
        "than move or format it, and the smell of a method or class is shared among its lines. "
        f"{EARLIER} is the code from before the study's first change.",
        [
            _COHORT,
            *under("Its lines", count("Lines", "lines"), percent("Share", "line_share")),
            *under("In its lines", count("Found", "findings"), percent("Share", "finding_share")),
            count("Introduced by its changes", "introduced"),
        ],
        results.today,
        words("", "language", "analyzer", show=_kind),
    )


def _survival(results: FieldResults) -> Listing:
    def left_at(curve: list[Row], age: int) -> float | None:
        if curve[-1]["days"] < age and curve[-1]["survival"]:
            return None
        return float(min((row["survival"] for row in curve if row["days"] <= age), default=1))

    rows = [
        curve[0]
        | {name: total(curve, name) for name in ("removed", "deleted")}
        | {f"after_{age}": left_at(curve, age) for age in _AGES}
        for curve in grouped(results.survival, "language", "analyzer", "cohort").values()
    ]
    return Listing(
        "field-survival",
        "How long each cohort's smells and violations last",
        "The shares are Kaplan and Meier's estimates, and missing if none was followed so long.",
        [
            _COHORT,
            count("Introduced", "at_risk"),
            count("Removed", "removed"),
            count("Deleted with their file", "deleted"),
            *under("Still there after", *(percent(f"{n} days", f"after_{n}") for n in _AGES)),
        ],
        rows,
        words("", "language", "analyzer", show=_kind),
    )


def _lone(results: FieldResults) -> Listing:
    columns = {"Changed lines": "changed_lines", "Security smells": "security_smells"}
    columns |= {"Reverted": "revert_named", "Smells and violations left": "left"}
    lone = results.changes.rows.query("lone")
    if (leading := results.leading) and leading.name in lone:
        columns[leading.label] = leading.name
    by_cohort = lone[[*columns.values()]].astype(float).groupby(lone["cohort"])
    return Listing(
        "field-lone",
        "Commits outside any pull request",
        "These are sums over the commits that have a value. Such commits count as owners of debt, "
        "and in no comparison.",
        [
            _COHORT,
            count("Commits", "commits"),
            *(numeric(heading, numbers.figure, name) for heading, name in columns.items()),
        ],
        rows_of(by_cohort.sum(min_count=1).assign(commits=by_cohort.size()).reset_index()),
    )


def _statuses(results: FieldResults) -> Listing:
    cohorts = sorted({row["cohort"] for row in results.statuses})
    # These two keys have brackets, which no cohort's name can have.
    rows = [
        {"(lone)": lone, "(status)": status}
        | {cohort: total(where(own, cohort=cohort), "count") for cohort in cohorts}
        for (lone, status), own in grouped(results.statuses, "lone", "status").items()
    ]
    return Listing(
        "field-statuses",
        "Which changes' debt is compared",
        "Only the measured pull requests count in the answers on debt.",
        [
            prose("Status", "(status)", show=lambda own: WHY_NOT_COMPARED.get(own) or own),
            *(count(name_of(cohort), cohort) for cohort in cohorts),
        ],
        sorted(rows, key=lambda row: (row["(lone)"], row["(status)"] != MEASURED, row["(status)"])),
        words("", "(lone)", show=lambda lone: "Lone commits" if lone else "Pull requests"),
    )
