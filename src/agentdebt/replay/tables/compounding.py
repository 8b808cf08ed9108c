"""The tables that say whether debt compounds: the trajectories, their accounts and their tests."""

from agentdebt.core.tables.columns import ANALYZER, ISSUE, METRIC, PROJECT
from agentdebt.core.tables.table import Table, flag, integer, number, text
from agentdebt.replay.tables import chains
from agentdebt.replay.tables.answers import ANSWERS

PAIRED = "paired"

_MODEL = {"model": text("A model, or a repetition such as `m~2`.")}
_TRAJECTORY = {"trajectory": text("`added_up`, `carried` or `chained`.")}
_AT = ANALYZER | METRIC | chains.POSITION
_DIFFERENCE = chains.RELEASE | {
    "difference": number("The model's release minus the human's, in the scope `production`."),
    "missing": text("Why `difference` is missing, if it is."),
    "coverage": number("The share of the tasks released by then whose patch counts."),
}
_SURVIVAL = {"survival": number("The share of the model's own lines that the release still has.")}

COMPOUNDING = Table(
    "tables/compounding.csv",
    "project, model, [trajectory](../method/chains.md), metric of a release, and release",
    key=PROJECT | _MODEL | _TRAJECTORY | _AT,
    values=_DIFFERENCE
    | {"conflicts": integer("People's commits so far that conflicted with the model's code.")}
    | _SURVIVAL,
    written="evolution",
)

COMPOUNDING_VARIANTS = Table(
    "tables/compounding_variants.csv",
    "project, model, sensitivity analysis of a trajectory, metric and release",
    key=PROJECT
    | _MODEL
    | _TRAJECTORY
    | {
        "variant": text(
            "`hunk_wins` or `fix_wins`; only the `compiling` or the `passing` patches; for "
            "`added_up`, only those that are `placed` in the carried release; or, for `chained`, "
            "`paired`, whose `difference` is from the independent patches and not from the human."
        )
    }
    | _AT,
    values=_DIFFERENCE,
    written="evolution",
)

HISTORIES = Table(
    "tables/histories.csv",
    "project, history and release",
    key=PROJECT | chains.HISTORY | chains.POSITION,
    values=chains.RELEASE
    | {
        "tasks": chains.CARRIED_RELEASES.values["tasks"],
        "placed": integer("Those of them whose patch was put in place of the fix."),
        "coverage": number("`placed` divided by `tasks`."),
        **chains.ACCOUNT,
        "survival": number("`lines_left` divided by `lines`."),
        "missing": text("Why the history lacks the release, if it does."),
    },
    written="carries",
)

HISTORY_TASKS = Table(
    "tables/history_tasks.csv",
    "project, history and task",
    key=PROJECT | chains.HISTORY | ISSUE,
    values=chains.CARRIED_TASKS.values,
    written="carries",
)

OVERWRITING = f"{chains.CARRIED} - {chains.ADDED_UP}"
COMPOUNDS = f"{chains.CHAINED} - {chains.CARRIED}"

CONTRAST = {
    "contrast": text(
        f"A trajectory minus `human`; `{OVERWRITING}`, which is overwriting; or `{COMPOUNDS}`, "
        "which is compounding."
    ),
    "variant": text("`file_wins`, or a sensitivity analysis of `compounding_variants.csv`."),
}
SUMMARIES = {
    "slope": number(
        "Its change per release, by least squares, from the release before the first task's to "
        "that of the last task."
    ),
    "peak": number("Its value where it is furthest from zero."),
    "last": number("Its value at the last release."),
}
CIRCUMSTANCES = {
    "unfinished": flag("Whether it is of a chain that lacks a release, and so has no summaries."),
    "collided": flag(
        "Whether, in either history, two of the model's patches collided or merging broke a file."
    ),
    "meets_own_code": integer("For a chain in `file_wins`: its steps that meet its own code."),
}

COMPOUNDING_SLOPES = Table(
    "tables/compounding_slopes.csv",
    "project, model, difference between two trajectories, and metric",
    key=PROJECT | _MODEL | CONTRAST | ANALYZER | METRIC,
    values=SUMMARIES | {"missing": text("Why any of the three is missing.")} | CIRCUMSTANCES,
    written="evolution",
)

_INTERVAL = {
    "low": number("The lower end of its interval, at 1 - `alpha`."),
    "high": number("The upper end of that interval."),
}

COMPOUNDING_TESTS = Table(
    "tables/compounding_tests.csv",
    "model without its repetitions, difference between two trajectories, summary and metric, with "
    "[its test](../method/chains.md#tests)",
    key={"model": text("The model's name in the study file.")}
    | CONTRAST
    | {"summary": text("`slope`, `peak` or `last`, as in `compounding_slopes.csv`.")}
    | ANALYZER
    | METRIC,
    values={
        "primary": flag("Whether the metric is a primary one."),
        "projects": integer("Projects that have the summary."),
        "higher": integer("Those in which it is above zero."),
        "lower": integer("Those in which it is below."),
        "difference": number("Its mean, in which every project weighs the same."),
        **_INTERVAL,
        "p": number("The two-sided p-value of `project_sign_flip`, unadjusted."),
        "q": number("`p`, adjusted across models and metrics by Benjamini and Hochberg."),
        "not_testable": text("Why there is no p-value, if there is none."),
        "test_verdict": text(
            "`higher` or `lower`, from `q`; else `inconclusive`, `identical` or `not_testable`."
        ),
        "verdict": text(
            "Whether debt grows `more`, `less` or the `same`, or `undecided`. Only a slope in "
            "`file_wins` has one, if its metric has a worse direction, and overwriting has none."
        ),
        "undecided": text(
            "Why it is: `too_few` projects, a test that is `inconclusive`, a slope that `reverses` "
            "the peak's sign, less debt from patches that `may_do_less`, a difference that "
            "`may_be_merging`, an `unfinished` chain, or `own_code_not_met` in enough projects."
        ),
    },
    written="evolution",
)

CHAINED_PAIRS = Table(
    "tables/chained_pairs.csv",
    "chained model, part of its steps and measure, with "
    "[the chained attempts against the independent ones](../method/chains.md#paired-attempts)",
    key={
        "model": text("The model's name in the study file."),
        "part": text("`all` pairs, or those whose chained patch `meets_own_code`."),
        "measure": text("`passes`, `compiles`, `tokens`, `requests`, `cost` or `debt`."),
        "analyzer": text("For `debt`: the analyzer."),
        "metric": text("For `debt`: the primary metric."),
    },
    values={
        "steps": integer("Issues with both attempts."),
        "reused": integer("Those in which the two are the same attempt. They are no pair."),
        "basis": text("For `debt`, what both patches are: `passing`, `compiling` or `applied`."),
        "n": integer("Pairs of this part in which both attempts have the measure."),
        "projects": integer("The projects that they come from."),
        "tied": integer("Those pairs in which the two are equal."),
        "chained": number(
            "The chained attempts' mean; for `debt`, their production code's change."
        ),
        "independent": number("The independent attempts' mean."),
        "difference": number("The first minus the second."),
        **_INTERVAL,
        "inference": ANSWERS.values["inference"],
        "verdict": text("`more`, `less` or the `same` on its own code, or `undecided`."),
        "undecided": ANSWERS.values["undecided"],
    },
    written="chained",
)
