"""The rows of Multi-SWE-bench and GitBug-Java, turned into SWE-bench's shape.

Both hold texts that describe the fix: a pull request's title and body, a commit's message, and
comments. A new row is built from named fields alone, so none of those can become an issue's text.
"""

from collections.abc import Iterator
from typing import Any

from agentdebt.core.io.cells import NO, parsed, whole
from agentdebt.core.io.records import Record
from agentdebt.replay.issues.instance_ids import id_of_pull_request

NO_ISSUE = "the benchmark has no issue for this fix, and a text that describes a fix is never used"
LACKS_ISSUE = "lacks_issue"  # a field of the new row
_KEPT = "instance_id", "language", "test_patch", "created_at"


def as_instance(record: Record) -> Record:
    """Return a row of one of these benchmarks in SWE-bench's shape, and any other as it is."""
    is_unconverted = "fix_patch" in record.fields and "base_commit" not in record.fields
    if "resolved_issues" in record.fields or is_unconverted:
        fields = _of_multi_swe_bench(record)
    elif "bug_patch" in record.fields and "commit_hash" in record.fields:
        fields = _of_gitbug(record)
    else:
        return record
    return Record.of(record.file, record.position, fields)


def _of_multi_swe_bench(record: Record) -> dict[str, Any]:
    owner, _, name = (record.word("repo") or "").rpartition("/")
    base, number = _nested(record, "base"), whole(record, "number")
    issues = _entries(record, "resolved_issues")
    if not issues and (statement := record.text("problem_statement")):
        title, _, body = statement.strip().partition("\n")
        issues = [{"title": title.strip(), "body": body}]
    return {key: record.get(key) for key in _KEPT} | {
        "instance_id": record.get("instance_id") or id_of_pull_request(record),
        "repo": "/".join(filter(None, (owner or record.word("org"), name))),
        "project_name": name,
        "base_commit": record.get("base_commit")
        or (isinstance(base, dict) and base.get("sha"))
        or None,
        "patch": record.get("patch", "fix_patch"),
        "fail_to_pass": record.get("fail_to_pass", "f2p_tests"),
        **{key: record.get(key) for key in ("fix_commit", "fix_parent")},
        **_text([own for own in issues if not _has_number(own, number)]),
    }


def _has_number(issue: dict[str, Any], number: int | None) -> bool:
    """Return whether an entry is the pull request itself. pandas may write 12 as 12.0."""
    return number is not None and str(issue.get("number")).removesuffix(".0") == str(number)


def _of_gitbug(record: Record) -> dict[str, Any]:
    """Take the fix from its two commits, as GitBug-Java's own checkout does."""
    repo, fix = record.word("repository") or "", record.word("commit_hash") or ""
    base, issues = record.get("previous_commit_hash"), _entries(record, "issues")
    return {
        "instance_id": f"{repo.replace('/', '-')}-{fix[:12]}",
        "repo": repo,
        "language": record.get("language"),
        "base_commit": base,
        "fix_parent": base,
        "fix_commit": fix,
        "fail_to_pass": _turned_tests(record),
        **_text([own for own in issues if str(own.get("is_pull_request")).lower() in NO]),
    }


def _text(issues: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the first issue's title, and a body that goes on with any further issues."""
    texts = dict.fromkeys((str(i.get("title") or ""), str(i.get("body") or "")) for i in issues)
    (title, body), *others = [own for own in texts if any(own)] or [("", "")]
    body = "\n\n".join(filter(None, [body, *map("\n".join, others)]))
    return {"title": title, "body": body, LACKS_ISSUE: not (title or body)}


def _turned_tests(record: Record) -> list[str] | None:
    """Return the tests that fail before the fix and pass with it.

    GitBug-Java lists three runs: of the base, of the base with the fix's tests, and of the fix.
    """

    def tests(runs: Any, *results: str) -> Iterator[str]:
        for test in (test for run in runs or () for test in run["tests"]):
            if any(own["result"] in results for own in test["results"]):
                yield f"{test['classname']}#{test['name']}"

    try:
        base, with_tests, fixed = _nested(record, "actions_runs")
        failing = set(tests(with_tests or base, "Failure", "Error"))
        return sorted(failing.intersection(tests(fixed, "Passed"))) or None
    except (TypeError, ValueError, KeyError):  # They are then derived from the fix.
        return None


def _entries(record: Record, name: str) -> list[dict[str, Any]]:
    given = _nested(record, name)
    if isinstance(given, dict) and all(isinstance(own, list) for own in given.values()):
        # Hugging Face stores a list of objects as an object of lists.
        given = [dict(zip(given, own, strict=True)) for own in zip(*given.values(), strict=False)]
    if record.get(name) is None:
        return []
    if not (isinstance(given, list) and all(isinstance(own, dict) for own in given)):
        raise record.error(f"`{name}` is no list of issues; use the benchmark's file unchanged")
    return given


def _nested(record: Record, name: str) -> Any:
    """Return a field that holds a list or an object, also if a table has it as text."""
    given = record.get(name)
    return parsed(given.strip()) if isinstance(given, str) else given
