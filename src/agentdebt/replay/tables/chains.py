"""The tables of the histories in which a model made the fixes."""

from dataclasses import replace

import pyarrow as pa

from agentdebt.code.analyzers import tables as measured
from agentdebt.core.tables.columns import ISSUE, METRIC, MODEL
from agentdebt.core.tables.table import Table, flag, integer, moment, number, records, text, texts
from agentdebt.replay.tables import stages, verification

ADDED_UP, CARRIED, CHAINED = "added_up", "carried", "chained"
# The variants of a history, besides those that take only the `compiling` or `passing` patches.
FILE_WINS, HUNK_WINS, FIX_WINS = "file_wins", "hunk_wins", "fix_wins"
# What may become of a task in a history, besides its patch's status.
PLACED, CONFLICT, NO_PRODUCTION, UNREAD = "placed", "conflict", "no_production", "unread"
NOT_FOUND, UNRELEASED, OPEN = "fix_not_found", "unreleased", "not_attempted"

STEPS = Table(
    "projects/{project}/steps.parquet",
    "first-parent commit on the way to a release or a base, or fix that such a commit brings in",
    key={"position": integer("Its place in the history, after all of its ancestors.")},
    values={
        "parent": integer("The position of the step before. A step without one lists all files."),
        "commit": text("The commit that it is, or is a part of."),
        "date": moment("That commit's date, by its committer."),
        "issue": text("If the step is a task's fix, and nothing else: its issue."),
        "edits": records(
            "Each source file that it changes: its `old_path`, its `path`, and its new `blob`.",
            **dict.fromkeys(("old_path", "path", "blob"), pa.string()),
        ),
    },
    written="carries",
    recomputed=False,
)

HISTORY = {
    **MODEL,
    "trajectory": text("`carried` or `chained`."),
    "variant": text(
        "`file_wins`, or a sensitivity analysis: `hunk_wins`, `fix_wins`, or only the "
        "`compiling` or the `passing` patches."
    ),
}
POSITION = {"position": integer("The release's place in version order, from 0.")}
RELEASE = {"release": text("The release's tag.")}

# The counts are of the whole line of commits that leads to the release.
ACCOUNT = {
    "merges": integer("People's commits so far that changed a file in which the model differs."),
    "conflicts": integer("Those of them that conflicted with it."),
    "collisions": integer("Patches so far that conflicted with an earlier one of the model's."),
    "stranded": integer("Patches of which a conflict has taken one file, while another remains."),
    "files": integer("Files in which the release differs from the human's."),
    "broken": integer("Further files that merging has broken. The release has the human's."),
    "lines": integer("Lines that the placed patches add, and the human's fixes do not."),
    "lines_left": integer("Those of them that the release still has, and the human's lacks."),
}

CARRIED_RELEASES = Table(
    "projects/{project}/carried/releases.parquet",
    "history and release",
    key=HISTORY | POSITION,
    values=RELEASE
    | {
        "commit": text("The human's release."),
        "human_tree": text("Its tree."),
        "tree": text("The tree of the release in the model's history."),
        "tasks": integer("Tasks whose fixes are released by then."),
        "placed": texts("Those of them whose patch was put in place of the fix."),
        **ACCOUNT,
        "missing": text("Why there is no tree, if there is none."),
    },
    written="carries",
)

CARRIED_TASKS = Table(
    "projects/{project}/carried/tasks.parquet",
    "history and task",
    key=HISTORY | ISSUE,
    values={
        "outcome": text("`placed`, or [why the human's fix stays](../method/chains.md#outcomes)."),
        "release": text("The first release on whose line the fix lands, if there is one."),
    },
    written="carries",
)

HISTORY_METRICS = Table(
    "projects/{project}/history_metrics/{analyzer}.parquet",
    "history, release whose tree differs from the human's, and metric",
    key=HISTORY | POSITION | METRIC,
    values={
        "before": number("The value of the human's release, in the scope `production`."),
        "after": number("The value of the release in the model's history."),
        "missing": text("Why `after` is missing, if it is."),
    },
    for_each={"analyzer": "per_file_analyzers"},
    written="carries",
)

_CHAIN = "projects/{project}/chained/{model}"
_CHAINED = {"model": "chained"}

CHAINED_RELEASES = replace(CARRIED_RELEASES, path=f"{_CHAIN}/releases.parquet", for_each=_CHAINED)
CHAINED_TASKS = replace(CARRIED_TASKS, path=f"{_CHAIN}/tasks.parquet", for_each=_CHAINED)

CHAINED_PATCHES = Table(
    f"{_CHAIN}/patches.parquet",
    "step of a chain, which is a task whose fix lands in a release",
    key=ISSUE,
    values={
        "parent": text("The tree from which the model started: its own version of the base."),
        "meets_own_code": flag("Whether the patch changes a file in which that tree differs."),
        **stages.PATCHES.values,
        "tree": text("That tree after the patch; missing if there is none."),
    },
    for_each=_CHAINED,
)

CHAINED_METRICS = replace(
    measured.METRICS,
    path=f"{_CHAIN}/metrics/{{analyzer}}.parquet",
    one_row_per="step of a chain, scope and metric; the base is the model's own version of it",
    for_each=_CHAINED | {"analyzer": "per_file_analyzers"},
)

CHAINED_VERIFICATION = replace(
    verification.VERIFICATION,
    path=f"{_CHAIN}/verification.parquet",
    one_row_per="step of a chain, with "
    "[the verdict that was run](../method/verification.md#chained-patches)",
    for_each=_CHAINED,
    written="verify",
    recomputed=False,
)
