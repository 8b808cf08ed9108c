"""Which patches pass their tests, from the results of a harness that ran them elsewhere."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from agentdebt.core.io.records import Record, read_records
from agentdebt.core.runtime.user_messages import UserError, warn
from agentdebt.core.tables.table import Row
from agentdebt.replay.issues.instance_ids import (
    id_in,
    instance_id,
    of_other_repositories,
    spellings,
)
from agentdebt.replay.patches.submissions import REPORT, result_files

# A report's other lists say that no test ran, which a later report may make up for.
_LISTS = {"resolved_ids": True, "resolved": True, "unresolved_ids": False}
_YES, _NO = ("true", "yes", "1", "1.0"), ("false", "no", "0", "0.0")
_SHAPES = "give a report of SWE-bench's harness, or rows with `instance_id` and `resolved`"


class _TestResult(NamedTuple):
    record: Record
    issue: str
    passed: bool


def read_test_results(file: Path, issues: Mapping[str, Iterable[str]]) -> list[Row]:
    """Return a row for each issue that the file has a result for. `issues` is by project."""
    known = defaultdict(list)
    for project, names in issues.items():
        for name in names:
            known[name.lower()].append((project, name))
    found: dict[tuple[str, str], _TestResult] = {}
    unknown = []
    for verdict in _verdicts(file):
        task = _task(
            verdict, next((known[own] for own in spellings(verdict.issue) if own in known), [])
        )
        if not task:
            unknown.append(verdict.issue)
        elif found.setdefault(task, verdict).passed != verdict.passed:
            raise verdict.record.error(
                f"{verdict.issue} is both resolved and unresolved, here and at "
                f"{_where(found[task].record, verdict.record)}; keep one result"
            )
    if unknown and not found:
        raise UserError(
            f"{file}: none of its ids, such as {unknown[0]}, is an issue of the study; check that "
            "it is the right file, and its `instance_id` and `project`"
        )
    elsewhere = of_other_repositories(unknown, known)
    if unknown := [issue for issue in unknown if issue not in elsewhere]:
        warn(
            f"{file}: results for no issue of the study are not used: {len(unknown)}, such as "
            f"{unknown[0]}; check `instance_id` and `project` if they should be"
        )
    if not any(verdict.passed for verdict in found.values()):
        warn(f"{file}: by this file, no patch of the study passes its tests")
    return [{"project": p, "issue": issue, "passed": v.passed} for (p, issue), v in found.items()]


def all_verdicts(file: Path) -> list[tuple[str, bool]]:
    """Return each issue of the file with whether it passed, whatever the study's issues are."""
    return sorted({(verdict.issue.lower(), verdict.passed) for verdict in _verdicts(file)})


def tested_patches(results: Iterable[Row], patches: Mapping[str, Iterable[Row]]) -> dict[str, str]:
    """Return the tree of each patch that has a result, or its status if it has none, by task."""
    tested = {(row["project"], row["issue"]) for row in results}
    return {
        f"{patch['issue']} of {project}": patch["tree"] or patch["status"]
        for project, rows in patches.items()
        for patch in rows
        if (project, patch["issue"]) in tested and patch["status"] != "missing"
    }


def _where(record: Record, other: Record) -> str:
    return record.position if record.file == other.file else f"{record.file}, {record.position}"


def _task(verdict: _TestResult, namesakes: list[tuple[str, str]]) -> tuple[str, str] | None:
    """Return the project and issue that a result is for, among the tasks with its issue's id."""
    named = verdict.record.word("project")
    tasks = [task for task in namesakes if not named or task[0].lower() == named.lower()]
    if len(tasks) > 1:
        raise verdict.record.error(
            f"{' and '.join(project for project, _ in tasks)} each have an issue {verdict.issue}; "
            "give rows with `project`, `instance_id` and `resolved`"
        )
    return tasks[0] if tasks else None


def _verdicts(file: Path) -> Iterator[_TestResult]:
    record = valid = None
    has_summary = False
    expected = "instance_id", "resolved", "project"
    for record in (row for part in result_files(file) for row in read_records(part, expected)):
        if isinstance(record.get("resolved_ids", "resolved"), list):
            has_summary = True
            yield from _of_report(record)
        elif "resolved" in record.fields:
            yield from _of_row(record, "resolved")
        elif {"org", "valid"} <= record.fields.keys():
            # Multi-SWE-bench calls a patch valid if it mends any test and breaks none. It checks
            # for the instance's own tests afterwards, and writes that only into its summary.
            for verdict in _of_row(record, "valid"):
                if verdict.passed:
                    valid = record
                else:
                    yield verdict
        else:
            raise record.error(f"there is no `resolved`, and no list `resolved_ids`; {_SHAPES}")
    if record is None:
        raise UserError(
            f"{file}: this {'folder' if file.is_dir() else 'file'} has no results; {_SHAPES}"
        )
    if valid and not has_summary:
        raise UserError(
            f"{valid.file}: `valid` does not say whether the patch resolves its instance; give "
            "Multi-SWE-bench's final_report.json, or the submission's results.json, as the results"
        )


def _of_report(record: Record) -> Iterator[_TestResult]:
    for name, passed in _LISTS.items():
        listed = record.get(name)
        for issue in listed if isinstance(listed, list) else ():
            if type(issue) not in (str, int):
                raise record.error(f"`{name}` holds something other than ids; {_SHAPES}")
            yield _TestResult(record, instance_id(str(issue)), passed)


def _of_row(record: Record, field: str) -> Iterator[_TestResult]:
    """Yield a row's result, unless it is blank, which says that the tests were not run."""
    if said := record.word(field):
        if said.lower() not in _YES + _NO:
            raise record.error(f"`{field}` is `{said}`; write true or false")
        yield _TestResult(record, _issue_of(record), said.lower() in _YES)


def _issue_of(record: Record) -> str:
    """Return a row's id. Some reports of SWE-bench's leaderboard have it only as their folder."""
    if record.file.name == REPORT and record.fields.keys().isdisjoint(("instance_id", "org")):
        return record.file.absolute().parent.name
    return id_in(record)
