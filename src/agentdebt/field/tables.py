"""The tables of the Field study."""

from dataclasses import replace
from typing import NamedTuple

from agentdebt.code.diffs.smell_kinds import SMELLS
from agentdebt.core.tables.columns import interval
from agentdebt.core.tables.table import Table, flag, integer, moment, number, text, texts

MEASURED = "measured"
# The cohort of a row that covers several. No study can give an agent these names.
ALL_AGENTS, ALL_COHORTS = "(agents)", "(all)"


class Measure(NamedTuple):
    label: str
    stage: str
    is_rate: bool = False  # whether each pull request has it or not


MEASURES = {
    "any_smell": Measure("Any security smell", "lines", True),
    **{kind: Measure(smell.label, "lines", True) for kind, smell in SMELLS.items()},
    "debt_markers": Measure("Markers and long lines per 100", "lines"),
    "comment_share": Measure("Share of comment lines", "lines"),
    "branch_density": Measure("Branches per line", "lines"),
    "indentation": Measure("Deepest indentation", "lines"),
    "revert_word": Measure("Revert A: the word", "merge", True),
    "revert_marked": Measure("Revert B: a revert commit", "merge", True),
    "revert_named": Measure("Revert C: of this pull request", "merge", True),
    "churn": Measure("Churn", "merge"),
    "churn_per_100": Measure("Churn per 100 lines", "merge"),
    "survival": Measure("Share of lines that survive", "merge"),
    "reviews": Measure("Human reviews", "review"),
    "change_requests": Measure("Change requests", "review"),
    "hours_to_review": Measure("Hours to the first review", "review"),
}
# Those that get an answer. A and B are left out, since they also count reverts of other work.
ANSWERED = "revert_named", "churn", "survival", "any_smell", "reviews", "change_requests"
STAGES = {
    "repository": "Repositories",
    "lines": "Added lines",
    "merge": "After the merge",
    "review": "Reviews",
    "baseline": "The baseline",
    "matching": "Matching",
    "commit_lines": "Lone commits: added lines",
    "commit_merge": "Lone commits: what followed",
}
# The strongest first. Those up to `branch` say who opened it; the others, who added to it.
BASES = "aidev", "login", "label", "branch", "author", "trailer"
VARIANTS = {
    "published": "As published",
    "uncapped": "Whole baseline",
    "within_repository": "Within repository",
    "size_adjusted": "Size-adjusted",
    "repository_and_size": "Repository and size",
    "matched": "Matched pairs",
}

_REPOSITORY = {"repository": text("Its name in the study file; or AIDev's, in lower case.")}
PULL_REQUEST = _REPOSITORY | {
    "number": integer("The pull request's number; missing if it is guessed from a history."),
    "commit": text("Its last commit on the main line, if it was found there."),
}
_COHORT = {"cohort": text("As in `field/pull_requests.parquet`; `(agents)` pools the agents.")}
_MEASURE = {"measure": text("A column of `field/pull_requests.parquet`.")}

MEASURED_PART = Table(
    "field/parts/{part}/pull_requests.parquet",
    "pull request of one job's repositories",
    key=PULL_REQUEST,
    values={
        "cohort": text("An agent, `mixed` (several), `human`, `unlabelled`, `bot` or `bundle`."),
        "basis": text("What decided it: `aidev`, `login`, `label`, `branch`, `author`, `trailer`."),
        "signals": texts("Every sign of an agent, as `Devin:author`."),
        "title": text("Its title."),
        "by_operator": flag("Whether its user has also opened an agent's in this repository."),
        "created": moment("When it was opened; git does not know."),
        "merged": moment("When it was merged."),
        "base": text("The commit of the main line just before it landed."),
        "landing": text("`merge`, `squash`, `rebase` or `guessed`."),
        "diff_source": text("`clone`, `github`, or `aidev`, which adds up the commits."),
        "files": integer("The files that it changes."),
        "additions": integer("The lines that it adds, in all files."),
        "deletions": integer("Those that it removes."),
        "changed_lines": integer("The sum of both."),
        "main_file": text("The file with the most changed lines; the first by path, if several."),
        "lines_status": text("Whether its added lines were measured, or why not."),
        "added_source_lines": integer("The added lines that were measured."),
        "any_smell": flag("Whether one of them has a security smell."),
        "security_smells": integer("The sum of the next eight."),
        **{k: integer(f"Lines with CWE-{s.cwe}: {s.label}.") for k, s in SMELLS.items()},
        "debt_markers": number("TODO, FIXME, HACK or XXX, and over 120 characters, per 100 lines."),
        "comment_share": number("The share of lines that hold only a comment."),
        "branch_density": number("if, elif, for, while, case, catch and except, per line."),
        "indentation": number("The most leading spaces of a line of code, divided by four."),
        "merge_status": text("Whether what followed its merge was measured, or why not."),
        "churn": integer("Later commits to `main_file` within the window; at most 100."),
        "churn_per_100": number("`churn` per 100 changed lines."),
        "revert_word": flag("A, as published: one of those commits says `revert`."),
        "revert_marked": flag("B: one of them is a revert, of any work."),
        "revert_named": flag("C: one is a revert that names this pull request."),
        "reverted_by": text("The first commit that gives it C."),
        "marked_by": text("The first that gives it B, which may revert any work in that file."),
        "landed_lines": integer("The lines that were its own when it landed, in all files."),
        "surviving_lines": integer("Those that still are at the window's end."),
        "survival": number("The share of its landed lines that survive."),
        "review_status": text("Whether its reviews were measured, or why not."),
        "reviews": integer("Reviews by people; missing if there is none."),
        "change_requests": integer("Those that request changes."),
        "hours_to_review": number("The hours from its opening to the first review."),
    },
    recomputed=False,
)

PULL_REQUESTS = replace(
    MEASURED_PART,
    path="field/pull_requests.parquet",
    one_row_per="pull request",
    values={
        **MEASURED_PART.values,
        "baseline": text(
            "Of a human or unlabelled one: `drawn`, `over_the_cap`, `outside_the_period` or "
            "`no_agent_in_repository`."
        ),
        "match_id": integer("Shared with the one pull request that it is matched with."),
    },
    recomputed=True,
)

_NEEDS_A_FORGE = (
    *("by_operator", "created", "landing", "diff_source"),
    *("review_status", "reviews", "change_requests", "hours_to_review"),
)
COMMITS_PART = Table(
    "field/parts/{part}/lone_commits.parquet",
    "lone commit of one job's repositories",
    key=_REPOSITORY | {"commit": text("A commit of the main line that is in no pull request.")},
    values={n: own for n, own in MEASURED_PART.values.items() if n not in _NEEDS_A_FORGE}
    | {
        "cohort": text("An agent, `mixed` (several), `unlabelled`, `bot` or `bundle`."),
        "basis": text("What decided it: `branch`, `author` or `trailer`."),
        "title": text("Its subject."),
        "merged": moment("Its committer's date."),
        "commits": integer("1; for a merge, also the commits that it brings in."),
    },
    recomputed=False,
)
COMMITS = replace(
    COMMITS_PART,
    path="field/lone_commits.parquet",
    one_row_per="lone commit: a step of the main line that is in no pull request",
    recomputed=True,
)

SMELLY_LINES = Table(
    "field/smells.parquet",
    "added line and kind of security smell. The line's text is left out, as it may be a secret",
    key=PULL_REQUEST
    | {
        "path": text("The file."),
        "line": integer("The line's number after the change."),
        "kind": text("The smell, as the columns of `field/pull_requests.parquet` name it."),
    },
    values={"cwe": integer("Its number in the Common Weakness Enumeration.")},
)

REPOSITORIES = Table(
    "field/repositories.csv",
    "repository",
    key=_REPOSITORY,
    values={
        "status": text("`cloned`, `no_clone` or `repository_gone`."),
        "synthetic": flag("Whether a program generated it."),
        "pull_requests": integer("Its pull requests in the study."),
        "head": text("The commit at which its history ends."),
        "observed": moment(
            "Up to when its history is known. A window that ends later is censored."
        ),
        "other_commits": integer("Its lone commits, which `field/lone_commits.parquet` lists."),
        "agent_commits": integer("Those of them that are in an agent's cohort."),
    },
)

ATTRITION = Table(
    "field/attrition.csv",
    "stage, cohort and reason",
    key={"stage": text(", ".join(f"`{name}`" for name in STAGES) + ".")}
    | _COHORT
    | {"reason": text("The status or reason, as the Field study's manual lists them.")},
    values={"count": integer("Repositories, pull requests or lone commits, all in each stage.")},
)

SUMMARY = Table(
    "field/summary.csv",
    "measure, cohort and sample",
    key=_MEASURE
    | _COHORT
    | {"sample": text("`all`; or `baseline`, the part of the reference that is drawn.")},
    values={
        "n": integer("The pull requests that have a value."),
        "repositories": integer("Their repositories."),
        "events": integer("Of a rate: those that have it."),
        "mean": number("The mean, or the rate."),
        "median": number("The median."),
        "published_mean": number("The mean or rate that the paper's author found, on other data."),
        "published_median": number("The median that the paper's author found."),
    },
)

ANSWER = {
    "against": text("The baseline's cohort."),
    "n": integer("The agent's pull requests that have like ones in the baseline."),
    "n_against": integer("Those like ones: of the same repository, and doubling of size."),
    "unmatched": integer("The agent's pull requests that have a value, and no like one."),
    "repositories": integer("The repositories that the `n` come from."),
    "mean": number("The mean or rate of the `n`. Debt is per 100 changed lines."),
    "mean_against": number("That of the like ones, unadjusted."),
    "difference": number("The agent's mean minus the baseline's, adjusted."),
    "low": number("The lower end of its interval, at 1 - `alpha`; missing if too few."),
    "high": number("The upper end of that interval."),
    "p": number("The two-sided p-value, not adjusted for the number of answers."),
    "typical": number("The like ones' mean, ignoring signs. `equivalence` is a share of this."),
    "verdict": text("Whether the agent has `more`, `less` or the `same`; or `undecided`."),
    "undecided": text("Why it is: `too_few`, `all_equal`, or an interval that is `too_wide`."),
    "inference": text(
        "`repositories` if the interval speaks of repositories like these, or `files` if of these "
        "alone."
    ),
}
ANSWERS = Table(
    "field/answers.csv",
    "agent and measure, with [its answer](../method/field.md#answers)",
    key=_COHORT
    | {"analyzer": text("For a metric of debt: its analyzer.")}
    | {"measure": text("That metric, or a column of `field/pull_requests.parquet`.")},
    values=ANSWER,
)

TESTS = Table(
    "field/tests.csv",
    "measure, variant and contrast",
    key=_MEASURE
    | {"variant": text(", ".join(f"`{name}`" for name in VARIANTS) + ".")}
    | {"cohort": text("An agent, `mixed` or `(agents)`; `(all)` for the test across cohorts.")}
    | {"against": text("The cohort that it is compared with.")},
    values={
        "test": text("The test's name."),
        "n": integer("The cohort's pull requests, in strata that have both sides."),
        "n_against": integer("The other side's pull requests in those strata."),
        "strata": integer("The number of those strata."),
        "mean": number("The mean or rate of these pull requests, unadjusted."),
        "mean_against": number("The other side's mean or rate, unadjusted."),
        "statistic": number("The test's statistic."),
        "p": number("The two-sided p-value."),
        "p_bh": number("`p` after Benjamini-Hochberg, over all of the variant's contrasts."),
        "effect_measure": text("`odds_ratio` or `cliffs_delta`."),
        "effect_size": number("Above 1, or above 0, if the cohort has more."),
        **interval("effect"),
        "not_testable": text("Why there is no test, if so."),
        "published_effect": number("The odds ratio that the paper's author found, on other data."),
    },
)

BALANCE = Table(
    "field/balance.csv",
    "cohort, stage, covariate and sample",
    key=_COHORT
    | {"stage": text("`matching`, for all; `lines`, `merge` or `review`, for those it measures.")}
    | {"covariate": text("`days`; or `log_lines`, of changed lines, or in `lines` of those read.")}
    | {"sample": text("`before` matching, or `matched`.")},
    values={
        "n": integer("The cohort's pull requests."),
        "n_against": integer("Those that they are compared with."),
        "mean": number("The cohort's mean."),
        "mean_against": number("The other side's."),
        "standardised": number("Their difference, over the pooled deviation before matching."),
        "same_band": number("Of the matched pairs, the share that lie in one band of size."),
    },
)

SMELLY_LINES_PART = replace(
    SMELLY_LINES, path="field/parts/{part}/smells.parquet", recomputed=False
)
REPOSITORIES_PART = replace(
    REPOSITORIES, path="field/parts/{part}/repositories.parquet", recomputed=False
)
