"""From issues and their commits to tasks: a base, and the human's fix as a tree on it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from agentdebt.code.languages.registry import key_of
from agentdebt.code.sources import Sources
from agentdebt.core.git.apply import UnappliableError, apply_patch
from agentdebt.core.git.cherry_pick import cherry_pick
from agentdebt.core.git.limits import LARGEST_PATCH, MB, TOO_LARGE
from agentdebt.core.git.store import Commit
from agentdebt.core.runtime.progress import counted
from agentdebt.core.runtime.user_messages import warn, warn_of
from agentdebt.core.tables.table import Row
from agentdebt.replay.issues.collect import TOO_LONG
from agentdebt.replay.issues.files.benchmarks import NO_ISSUE
from agentdebt.replay.issues.restricted import RESTRICTED
from agentdebt.replay.tasks.false_links import BACKPORT, REPRODUCTION, REVERTED, no_source_change
from agentdebt.replay.tasks.links import Linked, is_fixed
from agentdebt.replay.tasks.releases import AFTER_CUTOFF
from agentdebt.replay.tasks.text import leaks
from agentdebt.replay.tasks.timeline import Timeline

# Exclusions that the user can mend, as opposed to those that the method asks for.
_BAD_INPUT = ("invalid_row", "issue_too_large", "restricted", "missing_commit", "unappliable_fix")
_PROBLEMS = {TOO_LONG: "issue_too_large", RESTRICTED: "restricted", NO_ISSUE: "no_issue"}


class ExcludedError(Exception):
    """An issue is no task, for a named reason."""

    def __init__(self, reason: str, detail: str | None = None) -> None:
        super().__init__(reason)
        self.reason, self.detail = reason, detail


class _Fix(NamedTuple):
    base: Commit
    tree: str
    release: str | None
    commits: list[Commit]


def build_tasks(
    sources: Sources, issues: Iterable[Row], linked: Linked, tags: list[Row], cutoff: date | None
) -> list[Row]:
    """Return a row for each issue: its base and the human's fix, or why it is excluded."""
    builder = _Builder(sources, linked, Timeline(sources, tags), cutoff)
    tasks = []
    for issue in counted(issues, "issues examined"):
        try:
            task = builder.task(issue) | {"weight": 1.0}
        except ExcludedError as excluded:
            place = f"{issue['place']}: " if excluded.reason in _BAD_INPUT else ""
            detail = excluded.detail and place + excluded.detail
            task = {"excluded": excluded.reason, "detail": detail}
        tasks.append({"issue": issue["issue"], "excluded": None, "project_weight": 1.0} | task)
    for reason in _BAD_INPUT:
        warn_of(
            [f"{t['detail']}. {t['issue']} is left out" for t in tasks if t["excluded"] == reason]
        )
    return tasks


def eligible(tasks: Iterable[Row]) -> list[Row]:
    """Return the rows that are tasks, leaving out the excluded issues."""
    return [task for task in tasks if not task["excluded"]]


class _Builder:
    def __init__(
        self, sources: Sources, linked: Linked, timeline: Timeline, cutoff: date | None
    ) -> None:
        self._sources, self._store = sources, sources.store
        self._suffixes = sources.language.suffixes
        self._no_change = no_source_change(sources.language)
        self._conflict = f"{key_of(sources.language)}_conflict"
        self._timeline, self._cutoff = timeline, cutoff
        found = [link for link in linked.links if link["pattern"] != "given"]
        self._links = defaultdict(list)
        for link in sorted(found, key=lambda link: link["position"]):
            self._links[link["issue"]].append(link)
        self._set_aside = defaultdict(set)
        self._backports = defaultdict(list)
        for mention in linked.set_aside:
            if mention["reason"] == BACKPORT:
                self._backports[mention["issue"]].append(mention["commit"])
            self._set_aside[mention["issue"]].add(mention["reason"])

    def task(self, issue: Row) -> Row:
        """Return an issue's columns as a task, or raise `ExcludedError`."""
        if not is_fixed(issue):
            raise ExcludedError("not_fixed", f"closed as {issue['resolution']}")
        if issue["problem"]:
            raise ExcludedError(_PROBLEMS.get(issue["problem"], "invalid_row"), issue["problem"])
        if issue["patch"]:
            fix = self._from_patch(issue)
        elif issue["fix_commit"]:
            fix = self._from_commit(issue)
        else:
            fix = self._from_links(issue)
        changes = self._sources.changes(fix.base.tree, fix.tree)
        if not changes:
            raise ExcludedError(self._no_change)
        if excess := self._sources.excess(changes):
            raise ExcludedError(TOO_LARGE, excess)
        commits = [commit.id for commit in fix.commits]
        starts = [commit.began for commit in fix.commits]
        return leaks(self._sources, issue, changes, commits) | {
            "base": fix.base.id,
            "base_tree": fix.base.tree,
            "human_tree": fix.tree,
            "release": fix.release,
            "commits": commits,
            "span_days": (max(starts) - min(starts)) / timedelta(days=1) if starts else None,
            "files": self._store.paths(fix.base.tree, fix.tree),
            "earlier_test": REPRODUCTION in self._set_aside[issue["issue"]],
        }

    def _from_patch(self, issue: Row) -> _Fix:
        base = self._commit(issue["base_commit"])
        fix = self._commit(issue["fix_commit"]) if issue["fix_commit"] else None
        self._check_cutoff([fix.date] if fix else [base.date, issue["created"], issue["closed"]])
        tree = base.tree
        for field in ("patch", "test_patch"):
            if len(issue[field] or "") > LARGEST_PATCH:
                raise ExcludedError(TOO_LARGE, f"`{field}` is over {LARGEST_PATCH // MB} MB")
            try:
                patch = (issue[field] or "").encode()
                tree = apply_patch(self._store, tree, patch, True, self._suffixes).tree
            except UnappliableError as error:
                detail = f"`{field}` does not apply ({error}); check it and `base_commit`"
                raise ExcludedError("unappliable_fix", detail) from None
        release = self._timeline.containing([fix]) if fix else None
        if not release and not (fix and self._store.on_mainline(fix.id)):
            # No release contains a bare patch, or the head of a pull request that was squashed.
            release = self._timeline.following(base.id)
        return _Fix(base, tree, release, [fix] if fix else [])

    def _from_commit(self, issue: Row) -> _Fix:
        fix = self._commit(issue["fix_commit"])
        parent = self._commit(issue["fix_parent"]) if issue["fix_parent"] else self._parent(fix)
        base = self._commit(issue["base_commit"]) if issue["base_commit"] else parent
        self._check_cutoff([fix.date])
        if not issue["fix_parent"] and parent != base and not self._store.on_mainline(parent.id):
            warn(
                f"{issue['place']}: `fix_commit` follows other commits of a side branch, and is "
                "taken alone; if they belong to the fix, give their starting point as `fix_parent`"
            )
        tree = self._replay(parent, fix, base.tree)
        return _Fix(base, tree, self._timeline.containing([fix]), [fix])

    def _from_links(self, issue: Row) -> _Fix:
        links, set_aside = self._links[issue["issue"]], self._set_aside[issue["issue"]]
        if not links:
            raise ExcludedError(
                next((r for r in (REVERTED, self._no_change) if r in set_aside), "no_link")
            )
        commits = {link["commit"]: self._commit(link["commit"]) for link in links}
        self._check_cutoff(commit.date for commit in commits.values())
        for link in links:
            if others := ", ".join(link["shared_with"]):
                raise ExcludedError("shared_commit", f"{link['commit']} also works on {others}")
        steps = [commits[link["commit"]] for link in links if link["replayed"]]
        base = self._parent(steps[0])
        tree = base.tree
        for commit in steps:
            tree = self._replay(self._parent(commit), commit, tree)
        release = self._timeline.containing(steps, self._backports[issue["issue"]])
        return _Fix(base, tree, release, steps)

    def _replay(self, parent: Commit, fix: Commit, onto: str) -> str:
        """Replay a commit onto a tree. A conflict in a source file excludes the issue."""
        replayed = cherry_pick(self._store, parent.tree, fix.tree, onto)
        conflicts = {path for path in replayed.conflicts if path.endswith(self._suffixes)}
        # By elimination: a file that is new in a renamed folder conflicts under a third path.
        for tree in (onto, fix.tree) if conflicts else ():
            files = (file for file in self._sources.files(tree) if file.path in conflicts)
            conflicts -= {file.path for file in files if not self._sources.role(file)}
        if paths := ", ".join(sorted(conflicts)):
            raise ExcludedError(self._conflict, f"{fix.id} conflicts in {paths}")
        return replayed.tree

    def _commit(self, name: str) -> Commit:
        if commit := self._store.commit(name):
            return commit
        raise ExcludedError(
            "missing_commit",
            f"commit {name} is not in the project's clone; correct the id, or fetch it there with "
            "`git fetch origin '+refs/pull/*/head:refs/pull/*/head' --tags`",
        )

    def _parent(self, commit: Commit) -> Commit:
        if not commit.parents:
            raise ExcludedError("no_parent", f"{commit.id} is a first commit")
        return self._commit(commit.parents[0])

    def _check_cutoff(self, moments: Iterable[datetime | None]) -> None:
        latest = max(filter(None, moments)).date()
        if self._cutoff and latest >= self._cutoff:
            raise ExcludedError(AFTER_CUTOFF, f"dated {latest}")
