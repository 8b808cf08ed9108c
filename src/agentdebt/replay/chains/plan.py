"""How far a study's chains have come, and whether a change would make one start over."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from agentdebt.code.analyzers.workers import in_parallel
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.replay.attempts.batches import divide
from agentdebt.replay.attempts.plan import EarlierAttempts, Plan, PlannedAttempt, fewest_changes
from agentdebt.replay.attempts.progress import Progress, progress_by_model
from agentdebt.replay.chains.live import ChainStep, LiveChain

_OTHER_START = "the tree that it starts from, as other tasks, releases or roles may cause"


class PlannedChain(NamedTuple):
    """One model's chain in one project, with its steps in order."""

    live: LiveChain
    steps: list[ChainStep]

    @property
    def keys(self) -> dict[str, str]:
        """The keys that are known by now, by issue."""
        return {step.issue: step.key for step in self.steps if step.key}

    @property
    def due(self) -> list[ChainStep]:
        """The steps that may yet be paid for, on top of the independent attempts."""
        return [step for step in self.steps if not (step.result or step.is_independent)]


class ChainPlan:
    """The chains of the models that have `chain: true`, in every project."""

    def __init__(
        self,
        plan: Plan,
        roles: Mapping[str, Mapping[str, list[str]]],
        remember: bool = False,
        processes: int = 1,
    ) -> None:
        """Follow each chain through the ledger. With `remember`, the next plan need not."""
        self._plan, setup = plan, plan.setup
        chains = [
            LiveChain(setup, name, project, roles[project], snapshots)
            for project, snapshots in plan.snapshots.items()
            for name, model in setup.live.items()
            if model.chain
        ]
        steps = in_parallel(LiveChain.survey, [(own, remember) for own in chains], processes)
        self.chains = list(map(PlannedChain, chains, steps))

    def progress(self) -> dict[str, Progress]:
        """Return each chained model's progress, without the steps that cost nothing more."""
        attempts = (
            PlannedAttempt(live.project, step.issue, live.model, step.key, bool(step.result))
            for live, steps in self.chains
            for step in steps
            if step.key and not step.is_independent
        )
        by_model = progress_by_model(self._plan.setup, attempts)
        for chain in self.chains:
            own = by_model[chain.live.model]
            own.waiting += sum(not step.key for step in chain.steps)
            own.longest_chain = max(own.longest_chain, len(chain.due))
        return {live.model: by_model[live.model] for live, _ in self.chains}

    def paid_again(self) -> str | None:
        """Say which finished chained attempts would be paid for again, if any, and why."""
        repeated = list(self._repeated())
        if not repeated:
            return None
        chain, step, earlier = repeated[0]
        if step.waiting_for:
            first, why = step.waiting_for, "the ledger has no attempt at that step as it now is"
        else:
            terms = self._plan.setup.terms(chain.model, chain.snapshot(step.issue, step.start))
            changes = fewest_changes(earlier, terms)
            changes |= {"base_tree": _OTHER_START} if "base_tree" in changes else {}
            first, why = step.issue, f"changed there: {', '.join(changes.values())}"
        return (
            f"{chain.model}'s chain in {chain.project} would be altered from {first} on ({why}). "
            f"So up to {len(repeated)} finished chained attempts would be paid for again"
        )

    def outline(self, pays: bool) -> dict[str, Any]:
        """Return what Snakemake needs of each chain, and the batches of the served models' chains.

        A batch holds as many chains as its server takes attempts at a time.
        """
        chains: dict[str, dict[str, dict[str, Any]]] = {}
        for own in self.chains:
            left = sum(not step.result for step in own.steps)
            # Without paying, a chain is what the ledger holds of it.
            digest = value_hash([own.live.digest, None if pays else own.steps])
            about = {"digest": digest, "steps": len(own.steps), "open": left, "batch": None}
            chains.setdefault(own.live.model, {})[own.live.project] = about
        batches: dict[str, dict[str, Any]] = {}
        for model, by_project in chains.items():
            if not (pays and (serve := self._plan.setup.live[model].serve)):
                continue
            for name, held in divide(((p, "") for p in by_project), serve.at_once).items():
                parts = {project: by_project[project] for project, _ in held}
                for part in parts.values():
                    part["batch"] = name
                batches.setdefault(model, {})[name] = {
                    "projects": sorted(parts),
                    "open": sum(part["open"] for part in parts.values()),
                }
        return {"chains": chains, "chain_batches": batches}

    def _repeated(self) -> Iterator[tuple[LiveChain, ChainStep, list[dict[str, Any]]]]:
        """Yield each due step that its model has taken in another chain, with those terms."""
        due = [(own.live, step) for own in self.chains for step in own.due]
        used = {key for own in self.chains for key in own.keys.values()}
        earlier = EarlierAttempts(self._plan, used, chained=True) if due else None
        for chain, step in due:
            if earlier and (terms := earlier.terms_of(chain.project, step.issue, chain.model)):
                yield chain, step, terms
