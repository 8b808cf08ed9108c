"""The tables that the stages hand to each other."""

from dataclasses import replace

from agentdebt.core.tables.columns import ISSUE, LEVEL, METRIC, MODEL, SCOPE, VARIANT
from agentdebt.core.tables.table import Table, flag, integer, moment, number, records, text, texts

_PROBLEM = {"detail": text("More about the row's status or reason, in words.")}

PREDICTIONS = Table(
    "predictions/{model}.parquet",
    "recorded prediction",
    key=ISSUE | {"project": text("The project, if the row names one.")},
    values={
        "patch": text("The patch as recorded; empty for a null patch."),
        "problem": text("Why the row cannot be used, if so."),
        "place": text("The file's name, and where in it the row stands."),
    },
    for_each={"model": "recorded"},
    recomputed=False,
)

TEST_RESULTS = Table(
    "test_results/{model}.parquet",
    "patch whose tests were run elsewhere",
    key=ISSUE | {"project": text("The issue's project.")},
    values={"passed": flag("Whether the patch resolves its issue, by those tests.")},
    for_each={"model": "tested"},
    recomputed=False,
)

_ISSUE_FIELDS = {
    "title": text("The issue's title."),
    "description": text("Its text."),
    "type": text("Its type, in the source's own words."),
    "labels": texts("Its labels."),
    "created": moment("When it was opened."),
    "closed": moment("When it was closed."),
    "resolution": text("How it was closed, in the source's own words."),
    "base_commit": text("If the file gives it: the commit from which agents start."),
    "fix_commit": text("If the file gives it: the human's fix."),
    "fix_parent": text("If the file gives it: the commit on which the fix was made."),
    "patch": text("If the file gives it: the human's patch."),
    "test_patch": text("If the file gives it: the human's patch of the tests."),
    "fail_to_pass": texts("If the file gives them: the tests that the fix makes pass."),
    "problem": text("Why the row cannot become a task, if so."),
    "place": text("The file's name and where in it the row stands, or the tracker's name."),
}

REPORTED = Table(
    "projects/{project}/reported.parquet",
    "issue or pull request, as its source gives it today",
    key=ISSUE,
    values=_ISSUE_FIELDS
    | {
        "skipped": text("`open` or `pull_request`; missing for a closed issue."),
        "edits": records(
            "Each change of `title` or `description`, oldest first: `at`, `field`, and the text "
            "`before`. Missing if the source gives no history.",
            at=moment("").type,
            field=text("").type,
            before=text("").type,
        ),
    },
    recomputed=False,
)

ISSUES = Table(
    "projects/{project}/issues.parquet",
    "closed issue",
    key=ISSUE,
    values=_ISSUE_FIELDS
    | {
        "text_as_of": text(
            "`before_fix`: later edits are undone. `after_fix`: the issue was opened after the fix "
            "began. `today`: no history or no fix is known, so it may have been edited since."
        )
    },
    recomputed=False,
)

_COMMIT = {"commit": text("The commit's id.")}
_PATTERN = {
    "pattern": text("`jira` (KEY-12), `github` (#12), `numeric` (1234), or `given` by the file.")
}

LINKS = Table(
    "projects/{project}/links.parquet",
    "issue and commit of its fix",
    key=ISSUE | _COMMIT,
    values=_PATTERN
    | {
        "position": integer("The commit's place in the history, parents first."),
        "authored": moment("The earlier of its author's and its committer's date."),
        "replayed": flag("False for a merge or a merged commit whose change the other repeats."),
        "shared_with": texts("The other issues that a replayed commit works on."),
    },
    recomputed=False,
)

SET_ASIDE = Table(
    "projects/{project}/set_aside.parquet",
    "issue and commit that names it, but is no part of its fix",
    key=LINKS.key,
    values=_PATTERN | {"reason": text("Why; see [linking](../method/tasks.md#commits-set-aside).")},
    recomputed=False,
)

TAGS = Table(
    "projects/{project}/tags.parquet",
    "tag",
    key={"tag": text("The tag's name.")},
    values={
        "position": integer("Its place among the releases, from 0; missing if it is none."),
        "commit": text("A release's commit."),
        "tree": text("A release's tree."),
        "date": moment("The date of a release's commit."),
        "excluded": text("Why the tag is not a release."),
    },
    recomputed=False,
)

WEIGHTS = {
    "weight": number("How many tasks it stands for in RQ1 and RQ2; missing if left out."),
    "project_weight": number("How many projects its own stands for in RQ3; missing if left out."),
}

TASKS = Table(
    "projects/{project}/tasks.parquet",
    "issue",
    key=ISSUE,
    values={
        "base": text("The commit from which agents start."),
        "release": text("The tag of the first release that contains the fix, if any does."),
        "excluded": text("Why the issue is not a task; missing if it is one."),
        **_PROBLEM,
        "base_tree": text("The base's tree."),
        "human_tree": text("The base's tree after the human's fix."),
        "commits": texts("The fix's commits, in the order of their replay."),
        "span_days": number("Days from the first of them to the last, by `authored`."),
        "files": texts("The files that the fix changes, source or not."),
        "quoted_lines": integer("Production lines that the fix adds and the issue's text holds."),
        "quotes_fix": flag("Whether the text holds such a line, or the id of one of the commits."),
        "earlier_test": flag("Whether a test for the issue was committed days before the fix."),
        **WEIGHTS,
    },
    recomputed="sample",
)

POPULATION = replace(
    TASKS,
    path="projects/{project}/population.parquet",
    one_row_per="issue, before a sample is drawn",
    written="sample",
    recomputed=False,
)

STRATA = Table(
    "projects/{project}/strata.parquet",
    "task, before a sample is drawn",
    key=ISSUE,
    values={
        "type": text("The issue's type in lower case, or what its labels suggest."),
        "granularity": text(
            "What holds the human's change: `method`, `class`, `package`, `project`."
        ),
        "release": text("The task's release."),
    },
    written="sample",
    recomputed=False,
)

COMMITS = Table(
    "projects/{project}/commits.parquet",
    "task and commit of its fix",
    key=LINKS.key,
    values={
        "message": text("The commit's message."),
        "author": text("Its author's name."),
        "authored": moment("Its author's date."),
        "committed": moment("Its committer's date."),
        "files": texts("The files that it changes in its first parent."),
    },
    recomputed=False,
)

# What is known of a live attempt. All of it is missing for the human's and for recorded patches.
LIVE = {
    "outcome": text("How a live attempt ended: [`finished`, or why not](agents.md#outcomes)."),
    "sealed": flag("Whether it ran in the sandbox."),
    "requests": integer("Requests that the model answered."),
    "input_tokens": integer("Their input, cached or not."),
    "cached_tokens": integer("The part of it that the endpoint had cached."),
    "cache_write_tokens": integer(
        "The part of it that was written to the cache; missing for attempts of version 0.1.0."
    ),
    "output_tokens": integer("Their output, reasoning included."),
    "estimated": flag("Whether some tokens are estimates, since the endpoint gave no count."),
    "cost": number("Its cost at the prices of the time; missing if the model had none."),
    "seconds": number("The time that counts against the attempt's limit."),
    "key": text("The attempt's key in the ledger."),
}

# The column that counts a patch's changed lines, by scope.
CHANGED_LINES = {
    "all": "changed_lines",
    "production": "changed_production_lines",
    "with_scratch": "changed_lines_with_scratch",
}

PATCHES = Table(
    "projects/{project}/patches/{model}.parquet",
    "task",
    key=ISSUE,
    values={
        "status": text("`applied`, `empty`, `missing`, `unappliable` or `broken`."),
        "tree": text("The base's tree after the patch; missing if there is none."),
        "detail": text("Why it is not `applied`, and then what was forgiven in applying it."),
        "changes_production": flag("Whether it touches a production entity."),
        "added_lines": integer("Lines that it adds to source files, scratch files included."),
        "scratch_lines": integer("Those of them in scratch files."),
        "scratch_files": integer("Scratch files that it adds."),
        "changed_lines": integer("Lines that it adds to or removes from production and test code."),
        "changed_production_lines": integer("The same for production code alone."),
        "changed_lines_with_scratch": integer("The same with scratch files too."),
        "similarity": number("How like the human's patch it is, from 0 to 1; missing for that."),
        "unread": records(
            "Each file that it changes and whose change is unknown: `path`, `role`, and the "
            "`cause`, which is the file's `detail` in `unparsable/`. Missing if there is none.",
            **dict.fromkeys(("path", "role", "cause"), text("").type),
        ),
        "module_pair": text("`matched` by a test, `build_only`, or `not_applicable`."),
        "test_updated": flag("If matched: whether the patch itself adds a line to a test."),
        **LIVE,
    },
)

ENTITIES = Table(
    "projects/{project}/entities/{model}.parquet",
    "touched entity, in each file and role",
    key=ISSUE
    | LEVEL
    | {
        "entity": text("The entity's qualified name."),
        "path": text("Its file; for a package, its folder."),
        "role": text("`production`, `test` or `scratch`."),
    },
    values={
        "package": text("Its package."),
        "root": text("The source root that its file had at the base, or has if it is new."),
    },
)

ENTITIES_BY_LINES = Table(
    "projects/{project}/entities_by_lines/{model}.parquet",
    "entity of the base on whose lines a patch broke a file",
    key=ENTITIES.key,
    values=ENTITIES.values,
)

UNPARSABLE = Table(
    "projects/{project}/unparsable/{model}.parquet",
    "file that a patch changes and that has a syntax error, or cannot be read",
    key=ISSUE | {"path": text("The file.")},
    values={
        "reason": text(
            "`broken_by_patch`, `new_and_unparsable`, `unparsable_in_base` or "
            "`unreadable_after_patch`."
        ),
        "detail": text(
            "`unparsable` if it has a syntax error; `too_large` or `too_deep` if it is past "
            "[a limit](../method/limits.md#sizes-of-code); `unsupported` for valid code that we "
            "cannot read."
        ),
        "line": integer("The line of its first syntax error, if any."),
    },
)

ASSESSMENT = {
    "patches": PATCHES,
    "entities": ENTITIES,
    "entities_by_lines": ENTITIES_BY_LINES,
    "unparsable": UNPARSABLE,
}

SCORES = Table(
    "projects/{project}/localization.parquet",
    "task, model, level, scope and variant",
    key=ISSUE | MODEL | LEVEL | SCOPE | VARIANT,
    values={
        "accuracy": number("(tp + tn) / all entities."),
        "precision": number("tp / (tp + fp); missing if the model touched nothing."),
        "recall": number("tp / (tp + fn)."),
        "f1": number("2 tp / (2 tp + fp + fn)."),
        "mcc": number("Matthews correlation; missing if its denominator is zero."),
        "tp": integer("Entities that both touched."),
        "fp": integer("Entities that only the model touched."),
        "fn": integer("Entities that only the human touched."),
        "tn": integer("Entities of the base that neither touched."),
        "missing": text(
            "Why scores are missing, if any is; after `file_not_read`, the counts are too."
        ),
    },
)


RELEASES = Table(
    "projects/{project}/releases/{analyzer}.parquet",
    "release, scope and metric",
    key={"position": integer("The release's place in version order, from 0.")} | SCOPE | METRIC,
    values={
        "release": text("The release's tag."),
        "value": number("The whole repository's value at the release."),
        "missing": text("Why `value` is missing, if it is."),
        "source": text("`measured`, or `squad`, whose tool's version and rules may be others."),
    },
)

STATES = Table(
    "projects/{project}/states.csv",
    "state and scope that a whole-repository tool analyses; on request",
    key={
        "kind": text("`base`, `patched` or `release`."),
        "issue": text("The task, unless it is a release."),
        "model": text("The patch's author. A scope that the patch leaves as it was has no row."),
        "release": text("A release's tag."),
    }
    | SCOPE,
    values={
        "id": text("The git tree of just its source files, which names its export."),
        "files": integer("The number of those files."),
    },
    written=False,
)

UNMEASURED = Table(
    "projects/{project}/unmeasured/{analyzer}.parquet",
    "version of a file that the analyzer could not measure",
    key={"path": text("The file."), "blob": text("Its content's id in git.")},
    values={
        "reason": text(
            "`unparsable`, `too_large`, `too_deep`, `unsupported`, or the analyzer's error."
        )
    },
)
