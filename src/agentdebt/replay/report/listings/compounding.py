"""The tables on whether debt piles up, is overwritten, or compounds."""

from collections import Counter
from collections.abc import Iterator

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.core.report import numbers
from agentdebt.core.report.listing import (
    Cell,
    Column,
    Listing,
    count,
    estimate,
    numeric,
    prose,
    share,
    words,
)
from agentdebt.core.report.words import in_sentence
from agentdebt.core.stats.answer import LESS, MORE
from agentdebt.core.tables.table import Row
from agentdebt.replay.answers.basis import COMPILING, PASSING, SCOPE
from agentdebt.replay.answers.debt import MAY_DO_LESS
from agentdebt.replay.compounding.inference import MAY_BE_MERGING, NOT_MET, REVERSES, UNFINISHED
from agentdebt.replay.report.growth import TRAJECTORIES
from agentdebt.replay.report.results import Results
from agentdebt.replay.tables.chains import FILE_WINS, FIX_WINS, HUNK_WINS, PLACED
from agentdebt.replay.tables.compounding import COMPOUNDS, OVERWRITING, PAIRED

_MODEL = words("Model", "model")
_TRAJECTORY = words("Trajectory", "trajectory", show=TRAJECTORIES.__getitem__)
_CAUSES = {
    (OVERWRITING, FILE_WINS): "Overwriting: carried minus added up",
    (OVERWRITING, PLACED): "The same, of the placed patches alone",
    (COMPOUNDS, FILE_WINS): "Compounding: chained minus carried",
    (COMPOUNDS, PAIRED): "The same without merging: chained minus independent patches",
}
_VARIANTS = {
    HUNK_WINS: "the human's hunk wins a conflict",
    FIX_WINS: "a conflict takes all files of a patch",
    PLACED: "only placed patches",
    COMPILING: "only patches that compile",
    PASSING: "only patches that pass",
}
_WHY = {
    MAY_DO_LESS: "it may only have done less",
    REVERSES: "the slope runs against the peak",
    MAY_BE_MERGING: "it may only come from merging",
    NOT_MET: "it met its own code in too few projects",
    UNFINISHED: "a chain is unfinished",
}
_TONES = {MORE: "worse", LESS: "better"}


def listings(results: Results) -> Iterator[Listing]:
    """Yield the tables of the trajectories, of their differences and of their accounts."""
    growth, models = results.growth, results.models
    metric = growth.leading(models)
    measure = in_sentence(growth.answers(models, metric)[0]["label"]) if metric else ""
    yield Listing(
        "compounding",
        f"The trajectories of {measure}, against the human's",
        "Means over the projects, each of which weighs the same. Growth is the slope from the "
        "release before the first task to that of the last. The peak is where a project's "
        "difference is furthest from zero. A fix that is not the model's stays the human's, so "
        "read each difference beside that share. The last three columns are of the last releases.",
        [_TRAJECTORY, _finding("Debt"), *_sizes(), *_account()],
        _trajectories(results, metric, [FILE_WINS]),
        _MODEL,
        stacked=True,
    )
    yield Listing(
        "compounding-causes",
        "Overwriting and compounding",
        f"In {measure}. Carried minus added up also holds the patches that could not be placed; "
        "the row below it leaves those out. A chain may place other patches than the carried "
        "history, and that too is part of their difference. So is the debt that independent "
        "patches lose where they collide, and the last row must therefore agree.",
        [
            words("Difference", "contrast", "variant", show=lambda *key: _CAUSES[key]),
            _finding("Growth is"),
            *_sizes(),
            words("There it is", "last_verdict", show=_plain),
        ],
        [
            row
            for model in models
            for key in _CAUSES
            if metric and (row := growth.contrast(model, metric, *key))
        ],
        _MODEL,
        stacked=True,
    )
    yield Listing(
        "compounding-measures",
        "The best trajectory of every measure",
        "A tool that scans a whole repository has only the differences added up.",
        [words("Measure", "label", "analyzer", "metric"), _TRAJECTORY, _finding("Debt"), *_sizes()],
        [row for model in models for own in growth.metrics for row in growth.answers([model], own)],
        _MODEL,
        stacked=True,
    )
    yield Listing(
        "compounding-chained",
        "Compounding in every measure",
        "Chained minus carried. More debt is found only if the chained patches also add more than "
        "the independent ones. A measure that cannot be added up needs histories without a "
        "collision instead.",
        [words("Measure", "label", "analyzer", "metric"), _finding("Debt"), *_sizes()],
        [
            row
            for model in models
            for own in growth.metrics
            if (row := growth.contrast(model, own, COMPOUNDS)) and row["projects"]
        ],
        _MODEL,
        stacked=True,
    )
    yield Listing(
        "compounding-variants",
        "The trajectories under other rules",
        f"In {measure}, against the human's. Less debt is found only if the patches that pass "
        "show it too, and if it remains when a conflict takes all files of a patch.",
        [
            words("Trajectory", "trajectory", "variant", show=_variant),
            _finding("Growth is"),
            *_sizes(),
            *_account(),
        ],
        _trajectories(results, metric, [*_VARIANTS]),
        _MODEL,
        stacked=True,
    )
    yield _histories(results)


def _trajectories(results: Results, metric: Metric | None, variants: list[str]) -> list[Row]:
    if not metric:
        return []
    rows = []
    for model in results.models:
        # The sum has no account, and its coverage is the mean of the projects' own.
        summed = results.slopes.coverage.get((SCOPE, metric.analyzer, metric.name, model))
        for variant in variants:
            for row in results.growth.trajectories(model, metric, variant):
                usual = summed if variant == FILE_WINS and row["tasks"] is None else None
                rows.append(row | {"coverage": usual or numbers.ratio(row["placed"], row["tasks"])})
    return rows


def _variant(trajectory: str, variant: str) -> str:
    return f"{TRAJECTORIES[trajectory]}: {_VARIANTS[variant]}"


def _plain(verdict: str) -> str:
    return verdict.replace("_", " ").capitalize()


def _sizes() -> list[Column]:
    headings = {"slope": "Growth per release", "peak": "At the peak", "last": "At the last release"}
    return [estimate(heading, name, numbers.rough) for name, heading in headings.items()]


def _finding(heading: str) -> Column:
    def show(answer: str | None, why: str | None, verdict: str, projects: int, _: float) -> Cell:
        among = "only " if verdict == "not_testable" else "in "
        among += numbers.counted(projects, "project")
        text = _plain(answer or verdict)
        return Cell(
            text, _WHY.get(why or "", among), answer in _TONES, _TONES.get(answer or "", "")
        )

    return words(heading, "verdict", "undecided", "test_verdict", "projects", "q", show=show)


def _account() -> list[Column]:
    def coverage(covered: float | None, tasks: int | None, unfinished: int) -> Cell:
        note = "Without the projects whose chain is unfinished" if unfinished else None
        return Cell(numbers.percent(covered), f"of {tasks:,}" if tasks else "", note=note)

    def of(part: int | None, whole: int | None) -> Cell:
        return Cell(numbers.count(part), f"of {numbers.counted(whole, 'commit')}" if whole else "")

    def left(part: int | None, whole: int | None) -> Cell:
        return Cell(numbers.percent(numbers.ratio(part, whole)), f"of {whole:,}" if whole else "")

    return [
        numeric("Fixes that are the model's", coverage, "coverage", "tasks", "unfinished"),
        numeric("Conflicts", of, "conflicts", "merges"),
        numeric("Its lines left", left, "lines_left", "lines"),
    ]


def _histories(results: Results) -> Listing:
    def others(outcomes: Counter[str]) -> str:
        counts = sorted(outcomes.items(), key=lambda item: (-item[1], item[0]))
        return ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in counts if name != PLACED)

    growth = results.growth
    return Listing(
        "histories",
        "What became of each model's patches",
        "At each project's last release. A collision is a conflict between two of the model's "
        "patches. A stranded patch has lost one file and kept another. A file that merging has "
        "broken is the human's in that release.",
        [
            _TRAJECTORY,
            share("Placed", "placed", "tasks"),
            prose("Why the human's fix stays", "others"),
            count("Collisions", "collisions"),
            count("Stranded", "stranded"),
            count("Files that differ", "files"),
            count("Broken files", "broken"),
        ],
        [
            {"model": model, "trajectory": name, "others": others(growth.outcomes[model, name])}
            | growth.account(model, name)
            for model in results.authors
            for name in TRAJECTORIES
            if (model, name) in growth.outcomes
        ],
        _MODEL,
    )
