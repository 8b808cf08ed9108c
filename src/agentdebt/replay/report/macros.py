"""Replay's numbers as LaTeX macros, which a paper cites in its text."""

from collections.abc import Iterator
from itertools import product

from agentdebt.code.languages.outline import LEVELS
from agentdebt.core.report import numbers
from agentdebt.core.report.macros import Entry
from agentdebt.core.report.rows import total, where
from agentdebt.core.tables.columns import ALL_MODELS, BM25, STATUSES
from agentdebt.core.tables.table import Row
from agentdebt.replay.report.comparisons import MIXED_MODEL, OMNIBUS, SYMBOLS
from agentdebt.replay.report.growth import TRAJECTORIES
from agentdebt.replay.report.listings.conduct import failures
from agentdebt.replay.report.listings.localization import SCORINGS
from agentdebt.replay.report.results import SCOPES, Results
from agentdebt.replay.tables.compounding import COMPOUNDS, OVERWRITING, SUMMARIES
from agentdebt.replay.tables.variants import REGISTERED
from agentdebt.replay.tables.verification import DISAGREEMENTS
from agentdebt.replay.verification.imported import CAUSES, RUN
from agentdebt.replay.verification.rates import RATED
from agentdebt.replay.verification.verdicts import VERDICTS


def macros(results: Results) -> Iterator[Entry]:
    """Return the macros of the study, its answers, authors, verdicts, scores, tests and audit."""
    parts = _study, _answers, _growth, _authors, _verdicts, _scores, _tests, _audit
    return (entry for part in parts for entry in part(results))


def _study(results: Results) -> Iterator[Entry]:
    without, parsable = results.no_production
    counts = {name: total(results.projects, name) for name in ("issues", "tasks", "releases")}
    counts |= {"projects": len(results.projects), "models": len(results.models)}
    counts |= {"metrics": len(results.metrics), "primary_metrics": len(results.primary_metrics)}
    rate = numbers.percent(numbers.ratio(without, parsable))
    yield ("study",), _counts(counts) | {"no_production_rate": rate}
    yield ("excluded",), _counts(results.exclusions)
    if results.frozen_at:
        deviations = str(len(results.deviations))
        yield ("protocol",), {"frozen_at": results.frozen_at, "deviations": deviations}


def _answers(results: Results) -> Iterator[Entry]:
    for row in (row for model in results.models for row in results.answers.of(model)):
        sizes = "difference", "low", "high", "change", "human_change"
        own = {name: numbers.signed(row[name]) for name in sizes}
        own |= {name: row[name] for name in ("verdict", "basis", "inference")}
        own |= {"typical": numbers.amount(row["typical"])}
        own |= _counts(row, "n", "copies", "projects", "more_issues", "more_projects")
        yield ("answer", row["model"], row["analyzer"], row["metric"]), own
    for row in results.answers.overview:
        if row["split"] != "project":
            own = {name: numbers.percent(row[name]) for name in ("mean", "low", "high")}
            key = "overview", row["model"], row["measure"], row["part"] or "all"
            yield key, own | _counts(row, "n")


def _growth(results: Results) -> Iterator[Entry]:
    def sizes(row: Row) -> dict[str, str]:
        own = {"verdict": row["verdict"] or row["test_verdict"], "q": numbers.p_value(row["q"])}
        for summary in SUMMARIES:
            own |= _with_interval(row, summary, numbers.signed)
        return own | _counts(row, "projects")

    growth = results.growth
    for model, metric in product(results.models, growth.metrics):
        key = model, metric.analyzer, metric.name
        for row in growth.answers([model], metric):
            yield (
                ("growth", *key),
                sizes(row) | {"trajectory": TRAJECTORIES[row["trajectory"]].lower()},
            )
        for row in growth.trajectories(model, metric):
            yield (row["trajectory"], *key), sizes(row)
        for name, contrast in {"overwriting": OVERWRITING, "compounding": COMPOUNDS}.items():
            if test := growth.contrast(model, metric, contrast):
                yield (name, *key), sizes(test)
    for model, trajectory in growth.outcomes:
        row = growth.account(model, trajectory)
        shares = {"coverage": ("placed", "tasks"), "survival": ("lines_left", "lines")}
        own = {n: numbers.percent(numbers.ratio(row[a], row[b])) for n, (a, b) in shares.items()}
        yield ("history", model, trajectory), own | _counts(row)


def _authors(results: Results) -> Iterator[Entry]:
    rates = {"failed": "patches", "no_production": "parsable", "littering": "appliable"}
    rates["ships_test"] = "building"
    for row in failures(results):
        own = {
            f"{part}_rate": numbers.percent(numbers.ratio(row[part], row[whole]))
            for part, whole in rates.items()
        }
        yield ("patches", row["model"]), _counts(row, "tasks", *STATUSES) | own
    for row in results.attempts:
        usage = _counts(row, "attempts", "input_tokens", "output_tokens", "priced")
        yield ("cost", row["model"]), usage | {"total": numbers.number(row["cost"])}


def _verdicts(results: Results) -> Iterator[Entry]:
    for row in results.rates:
        own = _counts(row, "tasks", *VERDICTS, "no_patch")
        for name in RATED if row["source"] == RUN else ():
            own |= _counts(row, name, f"{name}_of", "compiling_empty")
            own |= _with_interval(row, f"{name}_rate", numbers.percent)
        yield ("verified" if row["source"] == RUN else "imported", row["model"]), own
    if results.tables.has(DISAGREEMENTS):
        rows = results.tables.rows(DISAGREEMENTS)
        causes = {cause: len(where(rows, cause=cause)) for cause in CAUSES}
        yield ("disagreements",), _counts(causes | {"total": len(rows)})


def _scores(results: Results) -> Iterator[Entry]:
    for scope in SCOPES:
        for variant in SCORINGS:
            key = "f1", _setting(scope, variant)
            for level, mean in results.mean_f1(scope, variant).items():
                yield (*key, ALL_MODELS, level), {"mean": numbers.number(mean)}
            for model in (*results.models, BM25):
                rows = results.by_level(model, scope, variant)
                for level in LEVELS:
                    own = _with_interval(rows[level], "mean")
                    yield (*key, model, level), own | {"n": numbers.count(rows[level]["n"])}


def _tests(results: Results) -> Iterator[Entry]:
    for hypothesis in ("H01", "H02a", "H02b", "H03"):
        for scope in SCOPES:
            for variant in (*SCORINGS, MIXED_MODEL):
                for test in results.comparisons.of(hypothesis, scope, variant):
                    key = hypothesis, _setting(scope, variant), *_comparison(test)
                    yield key, _outcome(test)


def _comparison(test: Row) -> tuple[str, ...]:
    what = (test["model"],) if test["hypothesis"] == "H01" else (test["analyzer"], test["metric"])
    return *what, *(test["arms"] or [OMNIBUS])


def _outcome(test: Row) -> dict[str, str]:
    effects = numbers.amount if test["effect_measure"] == "slope_difference" else numbers.number
    formats: dict[numbers.Format, tuple[str, ...]] = {
        numbers.count: ("n", "projects", *(("higher", "tied", "lower") if test["arms"] else ())),
        numbers.p_value: ("p", "p_bonferroni", "q", "q_calibrated"),
        effects: ("effect_size", "effect_low", "effect_high"),
    }
    if test["arms"]:
        formats[numbers.signed] = "difference", "difference_low", "difference_high"
    return {name: show(test[name]) for show, names in formats.items() for name in names} | {
        "margin": numbers.amount(test["margin"]),
        "effect_measure": SYMBOLS.get(test["effect_measure"], numbers.MISSING),
        "verdict": test["reading"],
        "calibrated_verdict": test["calibrated_reading"],
    }


def _audit(results: Results) -> Iterator[Entry]:
    if results.audited:
        unrated = where(results.audit, status="unrated")
        yield ("audit",), _counts({"cases": len(results.audit), "unrated": len(unrated)})
    # By their place in the table, since a rater's name may hold any character.
    for place, row in enumerate(results.agreement, 1):
        yield ("agreement", str(place)), _with_interval(row, "kappa")
    for row in results.corrected:
        yield ("audit", row["model"], row["level"]), _with_interval(row, "corrected")


def _with_interval(row: Row, field: str, show: numbers.Format = numbers.number) -> dict[str, str]:
    return {name: show(row[name]) for name in (field, f"{field}_low", f"{field}_high")}


def _setting(scope: str, variant: str) -> str:
    return scope if variant == REGISTERED else f"{scope}+{variant}"


def _counts(counts: Row, *only: str) -> dict[str, str]:
    return {name: numbers.count(counts[name]) for name in only or counts}
