"""The tables of the Field study's debt."""

from dataclasses import replace
from functools import partial

from agentdebt.code.analyzers.tables import FINDINGS as OF_A_PATCH
from agentdebt.core.tables.columns import ANALYZER, METRIC
from agentdebt.core.tables.table import Table, flag, integer, moment, number, text
from agentdebt.field.tables import PULL_REQUEST

# Whose code it is if no change of the study wrote it. No study can give an agent these names.
EARLIER, UNLISTED = "(earlier)", "(unlisted)"

# The statuses of a change besides `measured`. One that has not landed has its `merge_status`.
WHY_NOT_COMPARED = {
    "no_source": "it changes no source in the repository's language",
    "no_production": "it changes no production code",
    "cosmetic": "it changes only comments, layout or imports",
    "generated": "it changes generated code",
    "broken": "it leaves a file that does not parse",
    "file_not_read": "it changes a file that cannot be read",
    "too_large": "it is too large to read",
    "other_language": "the repository is in a language that is not read",
}

_given = partial(Table, written="field_analyzers", recomputed=False)
_computed = partial(Table, written="field_analyzers")

_REPOSITORY = {"repository": PULL_REQUEST["repository"]}
_LANGUAGE = {"language": text("The repository's language.")}
_COHORT = {"cohort": text("As in `field/pull_requests.parquet` or `field/lone_commits.parquet`.")}
_OWNER = {"cohort": text(f"A cohort, or `{EARLIER}` or `{UNLISTED}` for code by no listed change.")}
CHANGE = PULL_REQUEST | {
    "number": integer("The pull request's number; missing if it is guessed, or a lone commit.")
}

CHANGES_PART = _given(
    "field/parts/{part}/debt/changes.parquet",
    "pull request or lone commit of one job's repositories",
    key=CHANGE,
    values={
        "lone": flag("Whether it is a commit outside any pull request."),
        **_COHORT,
        **_LANGUAGE,
        "status": text(
            "`measured`, or [why it is not compared](../method/field-debt.md#statuses)."
        ),
        "files": integer("The production files that it changes."),
        "scratch_files": integer("Those of them that Replay would take for scratch."),
        "added_lines": integer("The lines of code that it adds to them, white space aside."),
        "removed_lines": integer("Those that it removes."),
    },
)

METRICS_PART = _given(
    "field/parts/{part}/debt/metrics.parquet",
    "change of production files, analyzer and metric",
    key=CHANGE | ANALYZER | METRIC,
    values={
        "before": number("The value of all production code, just before the change landed."),
        "after": number("Its value afterwards, as Replay and `agentdebt debt` count it."),
        "landed": number("The same with the scratch files, which stay. Field compares this."),
        "missing": text("Why `landed` is missing, if it is."),
    },
)

FINDINGS_PART = _given(
    "field/parts/{part}/debt/findings.parquet",
    "violation or smell in production code that a change introduced or removed",
    key=CHANGE
    | ANALYZER
    | {name: OF_A_PATCH.key[name] for name in ("change", "path", "line", "rule")},
    values={name: OF_A_PATCH.columns[name] for name in ("entity", "priority", "message")},
)

LIVES_PART = _given(
    "field/parts/{part}/debt/lives.parquet",
    "violation or smell that production code has had since the study's first change",
    key=_REPOSITORY
    | ANALYZER
    | {
        "path": text("Its file, when it was last seen."),
        "line": integer("Its line then."),
        "rule": OF_A_PATCH.key["rule"],
    },
    values={
        "entity": OF_A_PATCH.values["entity"],
        **_LANGUAGE,
        "cohort": text(f"Of the change that introduced it; or `{EARLIER}` or `{UNLISTED}`."),
        "number": integer("That change's number, if it is a pull request that has one."),
        "commit": text("Its last commit on the main line."),
        "introduced": moment(f"When it landed; missing for `{EARLIER}`."),
        "fate": text("`present`, `removed`, or `deleted` with its file."),
        "removed_by": text("The last commit of the change that removed or deleted it."),
        "days": number("From its introduction to that change, or to the history's end."),
        "owner": text("If it is present and its file is read: whose are most of its lines."),
    },
)

_OWNED = {
    "lines": integer("The cohort's lines of production code, in the files that the analyzer read."),
    "findings": number("The findings in those lines. A method's or class's smell is shared out."),
    "introduced": integer("The present findings that the cohort's changes introduced."),
}
_MONTH = {"month": text("As `2025-01`. The state is that at its end; the last is today's.")}
OWNERSHIP_PART = _given(
    "field/parts/{part}/debt/ownership.parquet",
    "repository, month, analyzer and cohort",
    key=_REPOSITORY | _MONTH | ANALYZER | _OWNER,
    values={**_LANGUAGE, "commit": text("The commit of that state."), **_OWNED},
)

CHANGES = replace(
    CHANGES_PART,
    path="field/debt/changes.parquet",
    one_row_per="pull request or lone commit",
    recomputed=True,
)

METRIC_CHANGES = _computed(
    "field/debt/metric_changes.parquet",
    "change of production files, analyzer and summed primary metric that has a value",
    key=CHANGE
    | ANALYZER
    | {"metric": text("Its name, with the language's if the study's languages define it apart.")},
    values={"change": number("`landed` minus `before`.")},
)

FINDINGS = replace(FINDINGS_PART, path="field/debt/findings.parquet", recomputed=True)
LIVES = replace(
    LIVES_PART,
    path="field/debt/lives.parquet",
    one_row_per="violation or smell that a pull request or lone commit introduced",
    recomputed=True,
)

STATUSES = _computed(
    "field/debt/statuses.csv",
    "kind of change, cohort and status",
    key={"lone": CHANGES.values["lone"], **_COHORT, "status": CHANGES.values["status"]},
    values={"count": integer("Pull requests or lone commits. They add up to the cohort's.")},
)

OWNERSHIP = _computed(
    "field/debt/ownership.csv",
    "repository, language, month, analyzer and cohort",
    key={"repository": text("Its name; `(all)` adds up those of a language.")}
    | _LANGUAGE
    | _MONTH
    | ANALYZER
    | _OWNER,
    values={
        "commit": text("The commit of that state; missing for `(all)`."),
        **_OWNED,
        "line_share": number("`lines`, as a share of all cohorts'."),
        "finding_share": number("`findings`, as a share of all; missing if there is none."),
    },
)

SURVIVAL = _computed(
    "field/debt/survival.csv",
    "language, analyzer, cohort and age at which a finding ended or was last seen",
    key=_LANGUAGE | ANALYZER | _COHORT | {"days": integer("The age, rounded up.")},
    values={
        "at_risk": integer("The cohort's findings that were followed to this age."),
        "removed": integer("Those that were removed at it."),
        "deleted": integer("Those that were deleted at it, with their file."),
        "survival": number("Kaplan and Meier's estimate of the share that gets older."),
    },
)

OF_THE_STUDY = CHANGES, METRIC_CHANGES, LIVES, STATUSES, OWNERSHIP, SURVIVAL
