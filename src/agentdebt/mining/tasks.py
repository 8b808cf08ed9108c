"""From issues and their commits to tasks: a base, and the human's fix as a tree on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, datetime

from agentdebt.git.apply import UnappliableError, apply_patch
from agentdebt.git.replay import replay
from agentdebt.git.store import Commit
from agentdebt.java.sources import Sources
from agentdebt.mining.releases import Timeline
from agentdebt.notices import warn, warn_of
from agentdebt.tables.table import Row

# Exclusions that the user can mend, as opposed to those that the method asks for.
_BAD_INPUT = ("invalid_row", "missing_commit", "unappliable_fix")


class ExcludedError(Exception):
    def __init__(self, reason: str, detail: str | None = None) -> None:
        super().__init__(reason)
        self.reason, self.detail = reason, detail


def build_tasks(
    sources: Sources, issues: list[Row], links: list[Row], tags: list[Row], cutoff: date | None
) -> list[Row]:
    builder = _Builder(sources, links, Timeline(sources.store, tags), cutoff)
    tasks = []
    for issue in issues:
        try:
            task = builder.task(issue)
        except ExcludedError as excluded:
            place = f"{issue['place']}: " if excluded.reason in _BAD_INPUT else ""
            detail = excluded.detail and place + excluded.detail
            task = {"excluded": excluded.reason, "detail": detail}
        tasks.append({"issue": issue["issue"], "excluded": None} | task)
    for reason in _BAD_INPUT:
        warn_of(
            [f"{t['detail']}. {t['issue']} is left out" for t in tasks if t["excluded"] == reason]
        )
    return tasks


def eligible(tasks: Iterable[Row]) -> list[Row]:
    return [task for task in tasks if not task["excluded"]]


class _Builder:
    def __init__(
        self, sources: Sources, links: list[Row], timeline: Timeline, cutoff: date | None
    ) -> None:
        self._sources, self._store = sources, sources.store
        self._timeline, self._cutoff = timeline, cutoff
        found = [link for link in links if link["pattern"] != "given"]
        self._issues_per_commit = Counter(link["commit"] for link in found)
        self._linked = defaultdict(list)
        for link in sorted(found, key=lambda link: link["position"]):
            self._linked[link["issue"]].append(link["commit"])

    def task(self, issue: Row) -> Row:
        if issue["problem"]:
            raise ExcludedError("invalid_row", issue["problem"])
        if issue["patch"]:
            base, tree, release = self._from_patch(issue)
        elif issue["fix_commit"]:
            base, tree, release = self._from_commit(issue)
        else:
            base, tree, release = self._from_links(issue)
        if not self._sources.changes(base.tree, tree):
            raise ExcludedError("no_java_change")
        return {"base": base.id, "base_tree": base.tree, "human_tree": tree, "release": release}

    def _from_patch(self, issue: Row) -> tuple[Commit, str, str | None]:
        base = self._commit(issue["base_commit"])
        fix = self._commit(issue["fix_commit"]) if issue["fix_commit"] else None
        self._check_cutoff([fix.date] if fix else [base.date, issue["created"], issue["closed"]])
        tree = base.tree
        for field in ("patch", "test_patch"):
            try:
                tree = apply_patch(self._store, tree, (issue[field] or "").encode()).tree
            except UnappliableError as error:
                detail = f"`{field}` does not apply ({error}); check it and `base_commit`"
                raise ExcludedError("unappliable_fix", detail) from None
        release = self._timeline.containing([fix.id]) if fix else None
        if release or (fix and self._store.on_mainline(fix.id)):
            return base, tree, release
        # No release contains a bare patch, or the head of a pull request that was squashed.
        return base, tree, self._timeline.following(base.id)

    def _from_commit(self, issue: Row) -> tuple[Commit, str, str | None]:
        fix = self._commit(issue["fix_commit"])
        parent = self._commit(issue["fix_parent"]) if issue["fix_parent"] else self._parent(fix)
        base = self._commit(issue["base_commit"]) if issue["base_commit"] else parent
        self._check_cutoff([fix.date])
        if not issue["fix_parent"] and parent != base and not self._store.on_mainline(parent.id):
            warn(
                f"{issue['place']}: `fix_commit` follows other commits of a side branch, and is "
                "taken alone; if they belong to the fix, give their starting point as `fix_parent`"
            )
        return base, self._replay(parent, fix, base.tree), self._timeline.containing([fix.id])

    def _from_links(self, issue: Row) -> tuple[Commit, str, str | None]:
        linked = [self._commit(commit) for commit in self._linked[issue["issue"]]]
        if not linked:
            raise ExcludedError("no_link")
        self._check_cutoff(commit.date for commit in linked)
        steps = [(self._parent(commit), commit) for commit in linked]
        steps = [(old, new) for old, new in steps if self._sources.changes(old.tree, new.tree)]
        # A merge repeats its commits' changes, so it counts only when none of them is linked.
        steps = [step for step in steps if len(step[1].parents) == 1] or steps[:1]
        if not steps:
            raise ExcludedError("no_java_change")
        base = steps[0][0]
        tree = base.tree
        for parent, commit in steps:
            if self._issues_per_commit[commit.id] > 1:
                raise ExcludedError("shared_commit", f"{commit.id} names other issues too")
            tree = self._replay(parent, commit, tree)
        return base, tree, self._timeline.containing(commit.id for _, commit in steps)

    def _replay(self, parent: Commit, fix: Commit, onto: str) -> str:
        replayed = replay(self._store, parent.tree, fix.tree, onto)
        sides = (onto, fix.tree) if replayed.conflicts else ()
        java = {source.path for tree in sides for source in self._sources.of(tree)}
        if in_java := sorted(java.intersection(replayed.conflicts)):
            raise ExcludedError("java_conflict", f"{fix.id} conflicts in {', '.join(in_java)}")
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
            raise ExcludedError("after_cutoff", f"dated {latest}")
