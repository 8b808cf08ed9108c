"""The study's own tables, from which the report is made."""

from dataclasses import replace

from agentdebt.code.analyzers.tables import FINDINGS
from agentdebt.core.tables.columns import (
    ANALYZER,
    BM25,
    ISSUE,
    LEVEL,
    METRIC,
    MODEL,
    PROJECT,
    SCOPE,
    VARIANT,
)
from agentdebt.core.tables.table import Table, flag, integer, number, text
from agentdebt.replay.tables.stages import LIVE, PATCHES, RELEASES, SCORES, STRATA, WEIGHTS

PROJECTS = Table(
    "tables/projects.csv",
    "project",
    key=PROJECT,
    values={
        "synthetic": flag("Whether the generator wrote its history."),
        "language": text("The language that is studied, `java` or `python`."),
        "head": text("The mainline's newest commit."),
        "open": integer("Issues that the source gave and that are not closed."),
        "pull_requests": integer("Pull requests that it gave among the issues."),
        "issues": integer("Closed issues."),
        "tasks": integer("Those that became tasks."),
        "quoting_tasks": integer("Tasks whose text quotes the fix."),
        "released_tasks": integer("Tasks that a release contains."),
        "releases": integer("Releases."),
    },
)

SAMPLE_WEIGHTS = Table(
    "tables/weights.csv",
    "task of the population, in a study with a sample",
    key=PROJECT | ISSUE,
    values={**STRATA.values, **WEIGHTS},
    written="sample",
)

SAMPLE = Table(
    "tables/sample.csv",
    "sample and stratum",
    key={
        "sampled_by": text("`issues` or `repositories`."),
        "dimension": text("`project`, `type`, `granularity` or `release`."),
        "value": text("The stratum; a release has its project's name in front."),
    },
    values={
        "population": integer("Tasks in it."),
        "sample": integer("Those that were drawn."),
        "population_share": number("Its share of all tasks."),
        "sample_share": number("Its share of those drawn."),
    },
    written="sample",
)

ATTRITION = Table(
    "tables/attrition.csv",
    "project, model and outcome; a model's counts add up to the project's issues",
    key=PROJECT | MODEL | {"reason": text("Why an issue was excluded, or a patch's status.")},
    values={"count": integer("Issues with this outcome.")},
)

DROPPED = Table(
    "tables/dropped.csv",
    "issue, prediction, patch, release or file that some result leaves out",
    key=PROJECT
    | MODEL
    | ISSUE
    | {
        "path": text("The file, if one is meant."),
        "reason": text("The reason's name."),
        "analyzer": text("The analyzer, if only its results are meant."),
        "release": text("The release's tag, if one is meant."),
    },
    values={
        "detail": text("More about it, in words; for `undefined`, the metrics."),
        "scopes": text("The scopes in which a patch or a release lacks values."),
    },
)

PATCH_COUNTS = Table(
    "tables/patches.csv",
    "model",
    key=MODEL,
    values={
        "tasks": integer("Tasks; with two samples, those of the one by issues."),
        "applied": integer("Patches that apply, parse, and touch production or test code."),
        "empty": integer("Patches that are null or touch neither."),
        "broken": integer("Patches that break a file, or add a production file that is not valid."),
        "unappliable": integer("Patches that do not apply."),
        "missing": integer("Tasks without a prediction, or not attempted yet."),
        "no_production": integer("Applied or empty patches that touch no production entity."),
        "littering": integer("Patches that add a scratch file."),
        "added_lines": integer("Lines added to source files, scratch files included."),
        "scratch_lines": integer("Those of them in scratch files."),
        "ships_test": integer("Patches that change production code and add a line to a test."),
        "test_not_updated": integer(
            "Those that add none, though a test has a changed file's name."
        ),
        "build_only": integer("Those that add none, and have no such test."),
    },
)

ATTEMPTS = Table(
    "tables/attempts.csv",
    "live attempt that started from its task's base",
    key=PROJECT | ISSUE | MODEL,
    values={"status": PATCHES.values["status"], **LIVE},
)

CHAINED_ATTEMPTS = replace(
    ATTEMPTS,
    path="tables/chained_attempts.csv",
    one_row_per="attempt that a chain has made on top of those, from the model's own tree",
    written="chained",
)

LOCALIZATION = Table(
    "tables/localization.csv",
    "task, model, level, scope and variant",
    key=PROJECT
    | dict(SCORES.key)
    | {"model": text(f"A model, a repetition such as `m~2`, or the reference `{BM25}`.")},
    values=SCORES.values,
)

DEBT = Table(
    "tables/debt.csv",
    "model, scope and metric",
    key=MODEL | SCOPE | ANALYZER | METRIC,
    values={
        "n": integer("Tasks on which both the model and the human have a value."),
        "mean": number("The model's mean change, after minus before, on those tasks."),
        "median": number("Its median change."),
        "human_mean": number("The human's mean change on the same tasks."),
        "human_median": number("The human's median change."),
        "difference": number("`mean` minus `human_mean`, without rounding noise."),
    },
)

FINDINGS_BY_RULE = Table(
    "tables/findings.csv",
    "author, scope and rule of which an applied patch introduced or removed a finding",
    key=MODEL
    | SCOPE
    | ANALYZER
    | {"rule": FINDINGS.key["rule"], "priority": FINDINGS.values["priority"]},
    values={
        "introduced": integer("Findings that the author's patches introduced."),
        "removed": integer("Findings that they removed; missing for `diff`, which sees none."),
        "introducing_patches": integer("Patches that introduced at least one."),
        "removing_patches": integer("Patches that removed at least one; missing for `diff`."),
        "patches": integer("The author's applied patches that the analyzer measured in the scope."),
    },
)

TRAJECTORIES = Table(
    "tables/trajectories.csv",
    "project, model, scope, metric and release",
    key=PROJECT | MODEL | SCOPE | ANALYZER | METRIC | {"position": RELEASES.key["position"]},
    values={
        "release": RELEASES.values["release"],
        "value": number(
            "Observed for `human`; counterfactual for a model. Missing with the release's."
        ),
        "impossible": flag("Whether injection drove the value below zero."),
    },
)

SLOPES = Table(
    "tables/slopes.csv",
    "project, model, scope, variant and metric",
    key=PROJECT | MODEL | SCOPE | VARIANT | ANALYZER | METRIC,
    values={
        "slope": number("Change per release, by least squares."),
        "noise": number("How far rounding may have moved it. Slopes that differ by less are tied."),
        "releases": integer("Releases in the fit."),
        "coverage": number("The share of released tasks that add a difference."),
        "missing": text("Why the slope is missing, if it is."),
        "source": text("Where the releases' values come from: `measured` or `squad`."),
    },
)

STABILITY = Table(
    "tables/stability.csv",
    "repeated model and measure; a key that does not apply to the measure is missing",
    key={
        "model": text("The model that is repeated."),
        "measure": text(
            "An agreement (`same_status`, `same_tree`, `jaccard`) or a result (`f1`, `change`); "
            "see [repetitions](../method/replay.md#repetitions)."
        ),
    }
    | SCOPE
    | VARIANT
    | LEVEL
    | ANALYZER
    | METRIC,
    values={
        "repetitions": integer("The model's repetitions, the first included."),
        "n": integer("Tasks that every repetition has, and on which the measure is defined."),
        "mean": number("An agreement's mean over those tasks, or the mean of a result's means."),
        "sd": number("Of a result: the sample standard deviation of the repetitions' means."),
        "lowest": number("Of a result: the lowest repetition's mean."),
        "highest": number("Of a result: the highest repetition's mean."),
    },
    written="repeats",
)
