"""The tables that say whether debt compounds: the trajectories, their accounts and their tests."""

from agentdebt.core.tables.columns import ANALYZER, ISSUE, METRIC, PROJECT
from agentdebt.core.tables.table import Table, integer, number, text
from agentdebt.replay.tables import chains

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
            "`hunk_wins`; only the `compiling` or the `passing` patches; or, for `added_up`, only "
            "those that are `placed` in the carried release."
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
