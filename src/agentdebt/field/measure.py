"""Measuring of a repository's changes: who wrote each, what it added, and what followed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta
from typing import NamedTuple

from agentdebt.code.diffs.smell_kinds import SMELLS
from agentdebt.core.git.edits import edits_between
from agentdebt.core.git.store import Store
from agentdebt.core.git.synthetic import SYNTHETIC_MARKER
from agentdebt.core.runtime.progress import counted, doing
from agentdebt.core.runtime.user_messages import warn
from agentdebt.core.tables.table import Row
from agentdebt.field.clones import ObservedHistory
from agentdebt.field.config import HUMAN, NO_AGENT, UNLABELLED
from agentdebt.field.contents import ChangedFile, from_clone, from_patches, measure_lines, size_of
from agentdebt.field.merged_pull_requests import LONE, Landing, MainLine
from agentdebt.field.post_merge import PostMerge
from agentdebt.field.provenance import AgentRecogniser
from agentdebt.field.pull_request import PullRequest
from agentdebt.field.repositories import Repository, with_landing
from agentdebt.field.reviews import measure_reviews
from agentdebt.field.survival import survival
from agentdebt.field.tables import MEASURED

_GONE = "repository_gone"


@dataclass
class Rows:
    """The rows of the four tables that measuring fills."""

    repositories: list[Row] = field(default_factory=list)
    pull_requests: list[Row] = field(default_factory=list)
    commits: list[Row] = field(default_factory=list)
    smells: list[Row] = field(default_factory=list)


class _Landed(NamedTuple):
    row: Row
    landing: Landing


def measure_repository(repository: Repository, rows: Rows) -> None:
    """Measure a repository's pull requests and lone commits, and add the results to `rows`."""
    with repository.history() as history:
        rows.repositories.append(_Measurer(repository, history, rows).run())


class _Measurer:
    def __init__(self, repository: Repository, history: ObservedHistory | None, rows: Rows) -> None:
        self._repository, self._settings, self._rows = repository, repository.settings, rows
        self._history, self._line = history, MainLine(history.store) if history else None
        # Only a forge shows who opened a pull request.
        otherwise = HUMAN if self._settings.api else UNLABELLED
        self._recogniser = AgentRecogniser(self._settings.agents, otherwise)
        why_no_history = _GONE if repository.place else "no_clone"
        self._unlanded = "not_on_main_line" if history else why_no_history

    def run(self) -> Row:
        """Add the rows of the changes and their smells, and return the repository's row."""
        first, landed = len(self._rows.pull_requests), []
        pulls = self._repository.pull_requests(self._line)
        for pull, landing in counted(pulls, "pull requests read"):
            row = self._describe(pull, landing)
            self._rows.pull_requests.append(row)
            if landing:
                landed.append(_Landed(row, landing))
            else:
                row["merge_status"] = self._unlanded if pull.merged else "not_merged"
                own_files = pull.files if self._repository.reads_patches else row["merge_status"]
                files = own_files if isinstance(own_files, str) else from_patches(own_files)
                self._add_contents(row, files, pull.files_from)
        own = self._rows.pull_requests[first:]
        _mark_operators(own)
        about = {"repository": self._repository.name, "synthetic": False, "pull_requests": len(own)}
        if self._history and self._line:
            lone = self._lone_commits(self._line, [landing for _, landing in landed])
            self._rows.commits += (row for row, _ in lone)
            about |= self._follow(self._history, self._line, landed + lone)
            about["other_commits"] = len(lone)
            about["agent_commits"] = sum(row["cohort"] not in NO_AGENT for row, _ in lone)
        is_gone = self._unlanded == _GONE or self._repository.is_unlisted
        if self._repository.is_named:
            self._warn_of_gaps(is_gone, own)
        elif self._settings.clones and self._repository.has_agents and not self._repository.place:
            warn(
                f"{self._settings.clones} lacks some of AIDev's repositories, which "
                "results/field/repositories.csv lists as `no_clone`; clone each as OWNER/NAME"
            )
        return about | {"status": _GONE if is_gone else "cloned" if self._history else "no_clone"}

    def _lone_commits(self, line: MainLine, landed: list[Landing]) -> list[_Landed]:
        """Describe the lone commits since the first pull request, or the first by an agent.

        Earlier ones have nothing to be compared with, and a long history has many.
        """
        first = min((own.steps.start for own in landed), default=len(line.commits))
        found: list[_Landed] = []
        for landing in self._repository.lone_commits(line, landed):
            row = self._describe(PullRequest(None), landing) | {"commits": len(landing.commits)}
            if row["cohort"] == HUMAN:  # No forge shows who pushed it.
                row["cohort"] = UNLABELLED
            if found or landing.steps.start > first or row["cohort"] not in NO_AGENT:
                found.append(_Landed(row, landing))
        return found

    def _describe(self, pull: PullRequest, landing: Landing | None) -> Row:
        pull = with_landing(pull, landing) if landing else pull
        cohort, basis, signals = self._recogniser.provenance(pull)
        return measure_reviews(pull) | {
            "repository": self._repository.name,
            "number": pull.number,
            "commit": landing.commits[-1].id if landing else None,
            "landing": landing.how if landing else None,
            "title": pull.title,
            "user": pull.user,
            "cohort": cohort,
            "basis": basis,
            "signals": signals,
            "created": pull.created,
            "merged": pull.merged,
        }

    def _add_contents(self, row: Row, files: list[ChangedFile] | str, source: str | None) -> None:
        if isinstance(files, str):
            row["lines_status"] = files
            return
        measures, smells = measure_lines(files)
        row |= size_of(files) | measures | {"diff_source": source}
        if row["landing"] != LONE:
            key = {name: row[name] for name in ("repository", "number", "commit")}
            self._rows.smells += (key | s._asdict() | {"cwe": SMELLS[s.kind].cwe} for s in smells)

    def _follow(self, history: ObservedHistory, line: MainLine, landed: list[_Landed]) -> Row:
        """Measure the landed changes in the history, and return facts about that history."""
        store, head = history.store, line.commits[-1]
        bases = [line.commits[own.steps[0] - 1] for _, own in landed]
        trees = [(b.tree, own.commits[-1].tree) for b, (_, own) in zip(bases, landed, strict=True)]
        changes = zip(landed, bases, edits_between(store, trees), strict=True)
        for (row, _), base, edits in counted(changes, "changes read", len(landed)):
            row["base"] = base.id
            files = "missing_patch" if edits is None else from_clone(store, edits)
            self._add_contents(row, files, "clone")
        observed = history.seen or head.committed
        if day := self._settings.observed:
            given = datetime.combine(day, time(), UTC)
            observed = min(given, history.seen or given)
        self._add_post_merge(store, line, list(self._with_whole_window(landed, observed)))
        return {
            "head": head.id,
            "observed": observed,
            "synthetic": bool(store.git("ls-tree", head.tree, "--", SYNTHETIC_MARKER)),
        }

    def _with_whole_window(self, landed: list[_Landed], observed: datetime) -> Iterator[_Landed]:
        """Yield those that can be followed for the whole window, and mark why the others cannot."""
        for row, landing in landed:
            if not row.get("main_file"):
                row["merge_status"] = "no_change" if "files" in row else "missing_patch"
            elif self._end(row) > observed:
                row["merge_status"] = "censored"
            else:
                yield _Landed(row, landing)

    def _add_post_merge(self, store: Store, line: MainLine, landed: list[_Landed]) -> None:
        if not landed:
            return
        later = PostMerge(store, line, min(row["merged"] for row, _ in landed))
        with doing("following their lines through the history"):
            lives = survival(store, line, {own.steps: self._end(row) for row, own in landed})
        for row, own in landed:
            row |= later.of(own, row["title"], row["main_file"], row["merged"], self._end(row))
            if row["changed_lines"]:
                row["churn_per_100"] = 100 * row["churn"] / row["changed_lines"]
            if life := lives.get(own.steps):
                row |= {"landed_lines": life.landed, "surviving_lines": life.left}
                row["survival"] = life.left / life.landed if life.landed else None
            row["merge_status"] = MEASURED if life else "measured_in_part"

    def _end(self, row: Row) -> datetime:
        merged: datetime = row["merged"]
        return merged + timedelta(days=self._settings.window)

    def _warn_of_gaps(self, is_gone: bool, rows: list[Row]) -> None:
        name = self._repository.name
        if is_gone:
            warn(
                f"{name} is deleted, empty, private or misspelt, as results/field/attrition.csv "
                "records; once that is mended, run `agentdebt refresh`"
            )
        elif not rows:
            warn(
                f"{name} shows no pull request between `since` and `until`; widen them. If they "
                "are rebased, use a clone made with --mirror, or `api: github`"
            )
        elif any(row["landing"] == "guessed" for row in rows):
            warn(
                f"{name} names few pull requests, so merged branches and rewritten commits stand "
                "for them; a clone made with --mirror, or `api: github`, shows the real ones"
            )
        if self._repository.is_unknown_to_aidev:
            warn(f"AIDev has nothing of {self._repository.github}; is it renamed or misspelt?")


def _mark_operators(rows: list[Row]) -> None:
    """Mark the pull requests of users who also opened one with an agent's sign.

    This is done here, since no table holds the logins themselves.
    """
    operators = {row["user"].lower() for row in rows if row["user"] and row["signals"]}
    for row in rows:
        row["by_operator"] = row["user"].lower() in operators if row["user"] else None
