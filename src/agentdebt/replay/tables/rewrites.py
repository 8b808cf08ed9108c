"""The tables that say how soon people rewrite a model's lines, and those of their own fixes."""

from agentdebt.core.tables.columns import ISSUE, MODEL
from agentdebt.core.tables.table import Table, flag, integer, number, text

ALL_PROJECTS = "(all)"  # No study can give a project this name.
OF_THE_MODEL, OF_THE_HUMAN = "model", "human"
REWRITTEN, PRESENT, APART = "rewritten", "present", "apart"
HORIZONS = 30, 365, 730  # in days

_SIDE = {
    **MODEL,
    "trajectory": text("`carried` or `chained`."),
    "side": text("Whose lines: the `model`'s, or the `human`'s for the same tasks."),
}

LINE_FATES = Table(
    "projects/{project}/line_fates.parquet",
    "history, side, placed task, and group of its added lines that fare alike",
    key=_SIDE
    | ISSUE
    | {
        "fate": text(
            "`rewritten`; `present` in the last release that has the fix; or `apart`, in a file "
            "that the human's history lacks."
        ),
        "days": number(
            "From the fix's landing to the rewrite or that release; missing if `apart`."
        ),
        "in_fix": flag("Whether they stand for lines that the human's fix adds."),
    },
    values={"lines": integer("How many they are.")},
    written="carries",
)

REWRITES = Table(
    "tables/rewrites.csv",
    "project, history and side; see "
    "[the method](../method/chains.md#how-soon-people-rewrite-the-lines)",
    key={"project": text("The project's name in the study file, or `(all)`.")} | _SIDE,
    values={
        "placed": integer("Tasks whose patch is placed, and for which either side adds a line."),
        "lines_apart": integer("Their added lines in files that the human's history lacks."),
        "tasks": integer("Those tasks in which both sides have lines to follow. Each counts once."),
        "lines": integer("The lines that are followed."),
        "lines_in_fix": integer("Those of them that stand for a line that the human's fix adds."),
        **{
            f"rewritten_{days}": number(
                f"The share rewritten within {days} days, by Kaplan-Meier; missing if a line is "
                "left and none was followed so long."
            )
            for days in HORIZONS
        },
        "median_days": number(
            "The days until half are rewritten; missing if that is never seen, or only once under "
            "a tenth of the lines are still followed."
        ),
    },
    written="carries",
)
