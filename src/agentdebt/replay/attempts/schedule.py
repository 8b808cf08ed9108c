"""The plan's keys, and the outline of them from which Snakemake makes its jobs."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agentdebt.core.runtime.stamps import value_hash
from agentdebt.replay.attempts.batches import divide
from agentdebt.replay.attempts.plan import PlannedAttempt


def write_receipt(file: Path, attempts: Iterable[tuple[str, str, str]]) -> None:
    """Record that a batch is finished, with the project, issue and key of each attempt."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join("\t".join(attempt) + "\n" for attempt in sorted(attempts)))


class Schedule:
    """The planned attempts by project and model, and their division into batches."""

    def __init__(self, projects: Iterable[str], models: Iterable[str], receipts: str) -> None:
        """Start with no attempts. `receipts` is a path with `{model}` and `{batch}` in it."""
        self._models, self._receipts = list(models), receipts
        # By project, model and issue.
        self.keys: dict[str, dict[str, dict[str, str]]] = {
            project: {model: {} for model in self._models} for project in projects
        }
        self._open: set[str] = set()

    def add(self, planned: PlannedAttempt) -> None:
        self.keys[planned.project][planned.model][planned.issue] = planned.key
        if not planned.finished:
            self._open.add(planned.key)

    def outline(self, sizes: Mapping[str, int]) -> dict[str, Any]:
        """Return the batches, and a digest of the keys of each project, model and batch.

        `sizes` has the batch size of each model that works in batches.
        """
        batches = {model: self._batches(model, size) for model, size in sizes.items()}
        projects: dict[str, dict[str, Any]] = {
            project: {
                model: {"digest": value_hash(keys), "batches": [] if model in sizes else None}
                for model, keys in by_model.items()
            }
            for project, by_model in self.keys.items()
        }
        for model, own in batches.items():
            for name, batch in own.items():
                for project in batch["projects"]:
                    projects[project][model]["batches"].append(name)
        return {"projects": projects, "batches": batches}

    def _batches(self, model: str, size: int) -> dict[str, dict[str, Any]]:
        tasks = ((project, issue) for project, own in self.keys.items() for issue in own[model])
        batches = {}
        for name, held in divide(tasks, size).items():
            attempts = [(p, issue, self.keys[p][model][issue]) for p, issue in held]
            left = len(self._open.intersection(key for *_, key in attempts))
            if not left:  # So it needs no job, which might wait days for GPUs.
                write_receipt(Path(self._receipts.format(model=model, batch=name)), attempts)
            batches[name] = {
                "projects": sorted({project for project, _ in held}),
                "digest": value_hash({"attempts": attempts}),
                "open": left,
            }
        return batches
