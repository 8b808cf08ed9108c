"""Which attempts a study asks for, and whether any of them would be paid for twice."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from agentdebt.core.ledger.attempts import AttemptLedger
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.identity import NUMBER, kind_of
from agentdebt.replay.attempts.setup import Setup
from agentdebt.replay.attempts.snapshot import Snapshot, read_snapshots

_SHOWN_LENGTH = 60


class PlannedAttempt(NamedTuple):
    """An attempt that the study asks for, with its key in the ledger."""

    project: str
    issue: str
    model: str
    key: str
    finished: bool


class Plan:
    """The attempts of every live model at every task."""

    def __init__(self, setup: Setup, snapshots: Mapping[str, Path]) -> None:
        """Work out every attempt's key. `snapshots` has each project's folder of snapshots."""
        self._setup, self._snapshots = setup.identified(), snapshots
        self._ledger = AttemptLedger(setup.ledger)
        self._stored = set(self._ledger)
        self.attempts = [planned for project in snapshots for planned in self._of_project(project)]

    def refuse_to_pay_again(self) -> None:
        """Raise if a model would attempt a task again because the terms have changed."""
        repeated = list(self._repeated())
        if not repeated:
            return
        changes: dict[str, str] = {}
        for _, changed in repeated:
            changes = changed | changes
        first = repeated[0][0]
        raise UserError(
            f"{len(repeated)} finished attempts, such as {first.model}'s at {first.project} "
            f"{first.issue}, would be paid for again. Changed: {', '.join(changes.values())}. Undo "
            "that, or run with `--config pay=again`; the earlier attempts stay in the ledger"
        )

    def _of_project(self, project: str) -> Iterator[PlannedAttempt]:
        for snapshot in read_snapshots(self._snapshots[project]):
            for name in self._setup.live:
                key = value_hash(self._setup.terms(name, snapshot))
                yield PlannedAttempt(project, snapshot.issue, name, key, key in self._stored)

    def _repeated(self) -> Iterator[tuple[PlannedAttempt, dict[str, str]]]:
        """Yield each open attempt that its model has made on other terms, with the changes."""
        open_by_issue = defaultdict(list)
        for planned in self.attempts:
            if not planned.finished:
                open_by_issue[planned.issue.lower()].append(planned)
        unused = self._stored - {planned.key for planned in self.attempts} if open_by_issue else ()
        earlier_by_issue = defaultdict(list)
        for key in sorted(unused):
            earlier_by_issue[self._ledger.summary(key)["issue"].lower()].append(key)
        for issue in sorted(earlier_by_issue.keys() & open_by_issue.keys()):
            earlier = [self._ledger.summary(key) for key in earlier_by_issue[issue]]
            for planned in open_by_issue[issue]:
                snapshot = Snapshot.read(self._snapshots[planned.project], planned.issue)
                terms = self._setup.terms(planned.model, snapshot)
                own = [entry["terms"] for entry in earlier if _same_try(entry, planned, terms)]
                if own:
                    yield planned, min((_changes(old, terms) for old in own), key=len)


def _same_try(entry: dict[str, Any], planned: PlannedAttempt, terms: dict[str, Any]) -> bool:
    """Return whether a ledger's entry is of this task, model and repetition, even if renamed."""
    old = entry["terms"]
    same_task = entry["project"] == planned.project or old["base_tree"] == terms["base_tree"]
    same_model = entry["model"] == planned.model
    if kind_of(old) == kind_of(terms):  # With another number, it is known to be another agent.
        same_model = old.get(NUMBER) == terms.get(NUMBER)
    return bool(same_task and same_model and old["repetition"] == terms["repetition"])


def _changes(old: dict[str, Any], new: dict[str, Any]) -> dict[str, str]:
    changes = {}
    for name in old | new:
        if old.get(name) != new.get(name) and name != NUMBER:
            values = f"{old.get(name)!r} to {new.get(name)!r}"
            changes[name] = (
                f"`{name}` (from {values})" if len(values) < _SHOWN_LENGTH else f"`{name}`"
            )
    return changes
