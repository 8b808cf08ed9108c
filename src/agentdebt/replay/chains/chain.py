"""A chain: a model's history in which each attempt starts from that history itself."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from agentdebt.code.sources import Sources
from agentdebt.core.runtime.progress import counting
from agentdebt.core.tables.table import Row
from agentdebt.replay.chains.account import account_of
from agentdebt.replay.chains.carrier import Carrier, Offer
from agentdebt.replay.chains.steps import ends_of, lines_to, read_steps
from agentdebt.replay.patches.patches import NOT_ATTEMPTED, Attempt, assess
from agentdebt.replay.tables import chains
from agentdebt.replay.tables.stages import TAGS, TASKS
from agentdebt.replay.tasks.releases import traced_releases
from agentdebt.replay.tasks.tasks import eligible

# Gives the model's attempt at a task from this tree, or None if there is none.
AttemptFrom = Callable[[Row, str], Attempt | None]


@dataclass
class Walk:
    """What one model made of a chain's steps, in the order in which it met them."""

    patches: list[Row] = field(default_factory=list)  # of the table of chained patches
    offers: dict[str, Offer] = field(default_factory=dict)
    # For each step whose start is not known: the first step before it that has no attempt.
    waiting_for: dict[str, str] = field(default_factory=dict)


class Chain:
    """One project's chain. Its steps are the tasks whose fixes land on the line of a release."""

    def __init__(self, sources: Sources, files: Mapping[str, str | Path]) -> None:
        """Read the project's tables of `tasks`, `tags` and `steps`."""
        self._sources, self._issues = sources, TASKS.rows(files["tasks"])
        self._releases = traced_releases(self._issues, TAGS.rows(files["tags"]), evolution=True)
        steps = read_steps(files["steps"])
        self._carrier = Carrier(sources, steps)
        ends = ends_of(steps, {release["commit"] for release in self._releases})
        landed = {steps[position].issue for position in lines_to(steps, ends.values())}
        self.tasks = {own["issue"]: own for own in eligible(self._issues) if own["issue"] in landed}

    def walk(self, attempt_from: AttemptFrom) -> Walk:
        """Go through the steps, and ask for each one's attempt as soon as its start is known.

        A start is the model's version of the task's base, and so derives only from that commit's
        ancestors. Tasks that share a base share their start.
        """
        by_base = defaultdict(list)
        for task in self.tasks.values():
            by_base[task["base"]].append(task)
        walk = Walk()
        with counting("steps of the chain taken", len(self.tasks)) as count:
            for base, version in self._carrier.versions(by_base, walk.offers):
                tasks = by_base[base]
                earlier = (issue for issue, own in version.outcomes.items() if own == chains.OPEN)
                if gap := next(earlier, None):
                    walk.waiting_for |= {task["issue"]: gap for task in tasks}
                start = None if gap else self._carrier.tree_of(version, tasks[0]["base_tree"]).tree
                for task in tasks:
                    row, offer = self._step(task, start, attempt_from)
                    walk.patches.append(row)
                    walk.offers[task["issue"]] = offer
                    count.done += 1
        return walk

    def write(self, model: str, walk: Walk, files: Mapping[str, str]) -> None:
        """Write a model's tables of chained `releases`, `tasks` and `patches`."""
        account = account_of(self._carrier, self._issues, self._releases, walk.offers)
        key = {"model": model, "trajectory": chains.CHAINED, "variant": chains.FILE_WINS}
        chains.CHAINED_RELEASES.write((key | row for row in account.releases), files["releases"])
        chains.CHAINED_TASKS.write((key | row for row in account.tasks), files["tasks"])
        chains.CHAINED_PATCHES.write(walk.patches, files["patches"])

    def _step(self, task: Row, start: str | None, attempt_from: AttemptFrom) -> tuple[Row, Offer]:
        attempt = attempt_from(task, start) if start else None
        made = (attempt or NOT_ATTEMPTED)._replace(parent=start)
        (row,) = assess(self._sources, [(task, made)], beside_human=True).patches
        if not (start and attempt):
            return row, chains.OPEN
        if row["tree"]:
            paths = self._sources.store.paths
            own = set(paths(task["base_tree"], start))
            row["meets_own_code"] = not own.isdisjoint(paths(start, row["tree"]))
        return row, self._carrier.offer_of(start, row)
