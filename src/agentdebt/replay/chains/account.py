"""The account of a model's history: what each release holds, and what became of each patch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from agentdebt.core.tables.columns import NOT_SAMPLED
from agentdebt.core.tables.table import Row
from agentdebt.replay.chains.carrier import Carrier, Offer
from agentdebt.replay.chains.version import Version
from agentdebt.replay.tables.chains import FILE_WINS, NOT_FOUND, OPEN, PLACED, UNRELEASED


@dataclass
class Account:
    """One history's rows of the tables of its releases and its tasks, without its name."""

    releases: list[Row] = field(default_factory=list)
    tasks: list[Row] = field(default_factory=list)


def account_of(
    carrier: Carrier,
    tasks: Sequence[Row],
    releases: Sequence[Row],
    offers: Mapping[str, Offer],
    policy: str = FILE_WINS,
) -> Account:
    """Carry the offers to each release. `tasks` has all of a project's issues."""
    if not releases:
        return Account()
    # A task that a sample left out has no patch, and so lowers the coverage.
    counted = [task for task in tasks if task["excluded"] in (None, NOT_SAMPLED)]
    position_of = {release["tag"]: release["position"] for release in releases}
    due = {task["issue"]: position_of[task["release"]] for task in counted if task["release"]}
    account, outcomes = Account(), dict[int, dict[str, str]]()
    for commit, version in carrier.versions({r["commit"]: r for r in releases}, offers, policy):
        for release in (own for own in releases if own["commit"] == commit):
            position = release["position"]
            outcomes[position] = dict(version.outcomes)
            released = {issue for issue, at in due.items() if at <= position} | {*version.outcomes}
            account.releases.append(_release_row(carrier, release, version, len(released)))
    account.tasks += _task_rows(counted, releases, outcomes)
    return account


def _release_row(carrier: Carrier, release: Row, version: Version, tasks: int) -> Row:
    row = {key: release[key] for key in ("position", "commit")} | {"release": release["tag"]}
    if OPEN in version.outcomes.values():
        return row | {"missing": "the chain has not come this far"}
    own = carrier.tree_of(version, release["tree"])
    placed = sorted(issue for issue, outcome in version.outcomes.items() if outcome == PLACED)
    present = frozenset[str]().union(*(file.issues for file in version.own.values()))
    return row | {
        "human_tree": release["tree"],
        "tree": own.tree,
        "tasks": tasks,
        "placed": placed,
        "merges": version.merges,
        "conflicts": version.conflicts,
        "collisions": version.collisions,
        "stranded": len(version.overwritten & present),
        "files": own.files,
        "broken": own.broken,
        "lines": version.lines,
        "lines_left": own.lines,
    }


def _task_rows(
    tasks: Sequence[Row], releases: Sequence[Row], outcomes: Mapping[int, Mapping[str, str]]
) -> Iterator[Row]:
    for task in tasks:
        issue = task["issue"]
        if first := next((own for own in releases if issue in outcomes[own["position"]]), None):
            outcome = outcomes[first["position"]][issue]
            yield {"issue": issue, "outcome": outcome, "release": first["tag"]}
        else:
            outcome = task["excluded"] or (NOT_FOUND if task["release"] else UNRELEASED)
            yield {"issue": issue, "outcome": outcome}
