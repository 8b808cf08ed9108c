"""A study's metrics, among which each language has its own of those that it counts differently.

A project's tables say `cyclomatic` in any study. The analysis of a study of several languages reads
that as `cyclomatic_java` or `cyclomatic_python`, so nothing after it can pool the two.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agentdebt.code.analyzers.catalogue import Metric, read_catalogue
from agentdebt.code.languages.choice import languages_of


class StudyMetrics:
    """The metrics of a study. `languages` has the language of each of its projects."""

    def __init__(self, listed: Sequence[Metric], languages: Mapping[str, str]) -> None:
        self.listed, self.languages = listed, languages
        self._apart = {(own.analyzer, own.name): own for own in listed if own.measured_as}
        self._names: dict[tuple[str, str], dict[str | None, str]] = defaultdict(dict)
        for own in self._apart.values():
            self._names[own.analyzer, own.languages[0]][own.measured_as] = own.name

    def of(self, project: str) -> list[Metric]:
        """Return the metrics that a project has."""
        return [own for own in self.listed if self.languages[project] in own.languages]

    def named(self, rows: pd.DataFrame, column: str = "metric") -> pd.DataFrame:
        """Return rows of the projects' tables, with the study's names in a column.

        A smell has the name of the metric that counts it, so that column may also be `rule`.
        """
        if not self._names:
            return rows
        names, languages = rows[column].astype(object), rows["project"].map(dict(self.languages))
        for (analyzer, language), renamed in self._names.items():
            own = rows["analyzer"].eq(analyzer) & languages.eq(language) & names.isin([*renamed])
            names = names.mask(own, names[own].map(renamed))
        return rows.assign(**{column: names})

    def tasks_with(self, analyzer: str, name: str, tasks: pd.DataFrame) -> NDArray[np.bool_]:
        """Return the tasks that can have a metric or smell: all, unless it is one language's."""
        if not (metric := self._apart.get((analyzer, name))):
            return np.ones(len(tasks), dtype=bool)
        return tasks["project"].map(dict(self.languages)).isin(metric.languages).to_numpy()


NONE_APART = StudyMetrics([], {})


def read_metrics(
    catalogue: str | Path, analyzers: Collection[str], stores: Sequence[str | Path]
) -> StudyMetrics:
    """Read the metrics of a study with these stores, each of which lies in its project's folder."""
    projects = (Path(store).parent.name for store in stores)
    languages = dict(zip(projects, languages_of(stores), strict=True))
    return StudyMetrics(read_catalogue(catalogue, analyzers, {*languages.values()}), languages)
