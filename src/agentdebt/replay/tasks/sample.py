"""The samples of a study: issues for RQ1 and RQ2, and whole repositories for RQ3."""

from collections import Counter
from collections.abc import Iterable, Iterator

import pandas as pd

from agentdebt.core.rating.config import Size
from agentdebt.core.stats.sampling import Unit, draw_sample
from agentdebt.core.tables.columns import NOT_SAMPLED
from agentdebt.core.tables.table import Row
from agentdebt.replay.tasks.config import Sample

STRATA = ("project", "type", "granularity", "release")


class Draw:
    """The drawn issues and repositories, from a row for each task of the study with its strata."""

    def __init__(self, population: list[Row], settings: Sample) -> None:
        self._population, self._settings = population, settings
        self._projects: dict[str, float] = {}
        self._issues: dict[Unit, float] = {}
        if settings.repositories:
            by_size = [(n, name) for name, n in Counter(t["project"] for t in population).items()]
            drawn = _draw(by_size, settings.repositories, settings.seed)
            self._projects = {name: weight for (_, name), weight in drawn.items()}
        if settings.issues:
            units = [(*(task[name] for name in STRATA), task["issue"]) for task in population]
            drawn = _draw(units, settings.issues, settings.seed)
            self._issues = {(unit[0], unit[-1]): weight for unit, weight in drawn.items()}

    def tasks(self, project: str, candidates: Iterable[Row]) -> Iterator[Row]:
        """Yield a project's tasks with their weights, and those not drawn as excluded."""
        for task in candidates:
            reason = task["excluded"] or (None if self._drawn(project, task) else NOT_SAMPLED)
            yield task | self._weights(project, task) | {"excluded": reason}

    def weights(self) -> Iterator[Row]:
        """Yield every task of the population with its weights."""
        return (task | self._weights(task["project"], task) for task in self._population)

    def against_population(self) -> Iterator[Row]:
        """Yield each stratum's count and share, in each sample and in the population."""
        everything = self._population
        if self._settings.issues:
            drawn = [t for t in everything if (t["project"], t["issue"]) in self._issues]
            yield from _compare("issues", drawn, everything)
        if self._settings.repositories:
            drawn = [task for task in everything if task["project"] in self._projects]
            yield from _compare("repositories", drawn, everything)

    def _drawn(self, project: str, task: Row) -> bool:
        return project in self._projects or (project, task["issue"]) in self._issues

    def _weights(self, project: str, task: Row) -> Row:
        whole = self._projects.get(project) if self._settings.repositories else 1.0
        own = self._issues.get((project, task["issue"])) if self._settings.issues else whole
        return {"weight": None if task.get("excluded") else own, "project_weight": whole}


def in_issue_sample(rows: pd.DataFrame, tasks: pd.DataFrame) -> pd.DataFrame:
    """Return the rows whose task is in the sample of issues.

    Tasks that were drawn only with their repository would overrepresent it in RQ1 and RQ2.
    """
    return rows.merge(tasks.loc[tasks["weight"].notna(), ["project", "issue"]])


def _draw(units: list[Unit], wanted: Size, seed: int) -> dict[Unit, float]:
    """Draw units, and return each with the number of units that it stands for."""
    drawn = draw_sample(units, wanted, seed)
    return {unit: len(units) / len(drawn) for unit in drawn}


def _compare(by: str, sample: list[Row], population: list[Row]) -> Iterator[Row]:
    for dimension in STRATA:
        drawn = Counter(_value(task, dimension) for task in sample)
        for value, count in Counter(_value(task, dimension) for task in population).items():
            yield {
                "sampled_by": by,
                "dimension": dimension,
                "value": value,
                "population": count,
                "sample": drawn[value],
                "population_share": count / len(population),
                "sample_share": drawn[value] / len(sample),
            }


def _value(task: Row, dimension: str) -> str:
    return f"{task['project']} {task['release']}" if dimension == "release" else task[dimension]
