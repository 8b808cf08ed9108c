"""The tables of the answers, which compare like with like."""

from agentdebt.core.tables.columns import ANALYZER, BM25, ISSUE, METRIC, PROJECT
from agentdebt.core.tables.table import Table, integer, number, text

# Why an answer leaves out a case in which both patches were measured. The first that holds counts.
LEFT_OUT = {
    "quotes_fix": "the issue quotes its fix",
    "no_production": "one of the two patches changes no production code",
    "not_passing": "the model's patch is not known to pass the fix's tests",
    "not_compiling": "the two patches are not both known to compile",
}

_MODEL = {"model": text("The model's name in the study file.")}
_BASIS = {"basis": text("The patches that count: `passing`, `compiling` or `applied`.")}
_INTERVAL = {
    "low": number("The lower end of its interval, at 1 - `alpha`; missing if few or all tied."),
    "high": number("The upper end of that interval."),
}
_INFERENCE = {
    "inference": text(
        "`projects` if the interval speaks of projects like these, or `issues` if of these alone."
    )
}
_PROJECTS = {"projects": integer("The projects that they come from.")}
_PART = {
    "part": text(
        "A project or a language. For `training`: the fixes `before` or `after` the model's "
        "`trained_until`, or `undated`. For `verdict`: `passing`, `failing` or `compiling`."
    )
}
_COMPARISON = {
    **_BASIS,
    "n": integer("Tasks on which the model's patch and the human's are compared."),
    "difference": number("The model's mean change minus the human's, on production code."),
    **_INTERVAL,
    "verdict": text("`more`, `less` or the `same` debt as the human, or `undecided`."),
    **_INFERENCE,
    "projects": integer("The projects that the `n` tasks come from."),
    "change": number("The model's mean change on those tasks."),
    "human_change": number("The human's."),
    "typical": number("The size of a typical fix: the human's mean change, ignoring its sign."),
    "margin": number("`equivalence` times `typical`. An interval within it means `same`."),
    "tied": integer("Tasks on which the two changes are equal."),
    "copies": integer("Tasks on which the model's patch copies the fix."),
    "undecided": text(
        "Why it is: `too_few` tasks, an interval that is `too_wide`, or less debt "
        "from patches that `may_do_less`, since they are not known to pass."
    ),
}

ANSWERS = Table(
    "tables/answers.csv",
    "model, analyzer and primary metric, with [its answer](../method/answers.md)",
    key=_MODEL | ANALYZER | METRIC,
    values={
        **_COMPARISON,
        "human_overall": number(
            "The human's mean change in all tasks whose fix changes production code, and is not "
            "quoted in its issue."
        ),
        "more_issues": integer(
            "How many more tasks of these projects would probably decide it. With `too_few`, it "
            "is only a guess."
        ),
        "more_projects": integer("How many more projects of their size would."),
        "tasks": integer("Tasks. They are the sum of `n` and the next five columns."),
        "quotes_fix": integer("Those whose issue quotes its fix."),
        "not_applied": integer("Of the rest, those in which a patch has another status."),
        "no_production": integer("Of the rest, those in which a patch changes no production code."),
        "not_in_basis": integer("Of the rest, those in which a patch is not of the `basis`."),
        "not_measured": integer("Of the rest, those in which a patch has no value."),
    },
)

ANSWER_PARTS = Table(
    "tables/answer_parts.csv",
    "answer and part of its tasks; a part by `verdict` is its own `basis`",
    key=_MODEL
    | ANALYZER
    | METRIC
    | {"split": text("`project`, `language`, `training` or `verdict`.")}
    | _PART,
    values=_COMPARISON,
)

DIFFERENCES = Table(
    "tables/differences.csv",
    "task, model and primary metric of which both applied patches have a value",
    key=PROJECT | ISSUE | _MODEL | ANALYZER | METRIC,
    values={
        "change": number("The model's change of production code, after minus before."),
        "human_change": number("The human's."),
        "difference": number("The first minus the second, without rounding noise."),
        "left_out": text(
            f"Why the answer does not count it, if so: {', '.join(f'`{n}`' for n in LEFT_OUT)}."
        ),
    },
)

RULE_ANSWERS = Table(
    "tables/rule_answers.csv",
    "model and rule or smell that it or the human introduced in the tasks of its answers",
    key=_MODEL | ANALYZER | {"rule": text("The analyzer's name for the rule.")},
    values={
        **_BASIS,
        "n": integer("Those tasks, as far as the analyzer measured both patches."),
        "patches": integer("The model's patches that introduce it in production code."),
        "human_patches": integer("The human's."),
        "only_model": integer("Tasks in which the model introduces it and the human does not."),
        "only_human": integer("Tasks in which it is the other way round."),
        "p": number("McNemar's exact two-sided p-value. It speaks of these projects alone."),
        "q": number("`p`, adjusted across the model's rules by Benjamini and Hochberg."),
        "verdict": text("`more` or `less` often than the human, or `undecided`."),
    },
)

OVERVIEW = Table(
    "tables/overview.csv",
    "author, [measure](../method/answers.md#beside-the-debt) and part of the tasks",
    key={
        "model": text(f"A model, `human`, or the search `{BM25}`."),
        "measure": text("`passes`, `compiles`, `overlap`, `ships_test` or `copies_fix`."),
        "split": text("`all`, `project`, `language` or `training`."),
        "part": text("As in `answer_parts.csv`."),
    },
    values={
        "n": integer("Tasks on which the measure is defined, without issues that quote their fix."),
        **_PROJECTS,
        "mean": number("Its mean, from 0 to 1."),
        **_INTERVAL,
        **_INFERENCE,
        "unlisted": integer(
            "For `passes`: patches among the `n` on which imported results are silent. They count "
            "as not passing, so with any the mean is a lower bound."
        ),
    },
)

FRAMEWORKS = Table(
    "tables/frameworks.csv",
    "two authors with [one model and different agents](../method/answers.md#agents-side-by-side), "
    "and measure",
    key={
        "first": text("The one that the study file names first."),
        "second": text("The other."),
        "measure": text(
            "`passes`, `compiles`, `overlap`, `ships_test`, `debt`, `tokens`, `requests` or `cost`."
        ),
        "analyzer": text("For `debt`: the analyzer."),
        "metric": text("For `debt`: the primary metric."),
    },
    values={
        "model_id": text("The `model` that they share."),
        "also_differs": text(
            "The other keys in which they differ, with `shell` if only one can run commands; or "
            "`recorded` if the terms of one are not known."
        ),
        "basis": text("For `debt`, what both patches are: `passing`, `compiling` or `applied`."),
        "n": integer("Tasks in which both have the measure, without issues that quote their fix."),
        **_PROJECTS,
        "tied": integer("Those tasks in which the two are equal."),
        "unlisted": integer("For `passes`: those in which imported results are silent on a patch."),
        "first_mean": number("The first's mean; for `debt`, its change of production code."),
        "second_mean": number("The second's."),
        "difference": number("The second's mean minus the first's."),
        **_INTERVAL,
        **_INFERENCE,
        "verdict": text("Whether the second has `more`, `less` or the `same`, or `undecided`."),
        "undecided": _COMPARISON["undecided"],
    },
    written="pairings",
)
