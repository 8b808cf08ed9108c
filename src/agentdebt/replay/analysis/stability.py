"""How far a model's repetitions of the same tasks agree."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product
from statistics import fmean, mean, stdev
from typing import TypeVar

import numpy as np
import pandas as pd

from agentdebt.code.analyzers.catalogue import Metric, without_terms
from agentdebt.code.languages.outline import LEVELS
from agentdebt.code.places import Entity, entities_in
from agentdebt.code.roles import SCOPES
from agentdebt.code.unread import why_unknown
from agentdebt.core.stats.noise import Floats, clean_mean, denoise, denoise_blocks
from agentdebt.core.tables.table import Row
from agentdebt.replay.analysis.changes import Changes
from agentdebt.replay.analysis.patch_matrix import PATCH, TASK
from agentdebt.replay.analysis.scores import SCORED_VARIANTS, LocalizationScores

_Value = TypeVar("_Value")


def stability(
    repeats: Mapping[str, str],
    projects: Iterable[tuple[pd.DataFrame, pd.DataFrame]],
    scores: LocalizationScores,
    changes: Changes,
    metrics: Sequence[Metric],
) -> Iterator[Row]:
    """Yield the rows of stability.csv. `repeats` maps each repetition to its model.

    `projects` has each project's patches and entities. The entities of broken files belong there
    too, or a broken patch would seem to touch nothing.
    """
    names_of = {m: [m, *(name for name in repeats if repeats[name] == m)] for m in repeats.values()}
    agreements = [
        {"model": model, "repetitions": len(names)} | row
        for patches, entities in projects
        for model, names in names_of.items()
        for row in _agreements(names, patches, entities)
    ]
    yield from _over_projects(agreements)
    for model, names in names_of.items():
        for row in _spreads(names, scores, changes, metrics):
            yield {"model": model, "repetitions": len(names)} | row


def _agreements(names: list[str], patches: pd.DataFrame, entities: pd.DataFrame) -> Iterator[Row]:
    statuses = _side_by_side(patches[patches["status"] != "missing"], "status", names).dropna()
    trees = _side_by_side(patches, "tree", names).reindex(statuses.index)
    yield {"measure": "same_status"} | _agreement(statuses.to_numpy(), _same)
    yield {"measure": "same_tree"} | _agreement(trees.to_numpy(), _same)
    rows = defaultdict(list)
    for row in entities[entities["model"].isin(names)].to_dict("records"):
        rows[tuple(row[column] for column in PATCH)].append(row)
    unread = patches.dropna(subset="unread").set_index(PATCH)["unread"].to_dict()

    def touched(patch: tuple[str, ...], level: str, scope: str) -> set[Entity] | None:
        if why_unknown(unread.get(patch), SCOPES[scope]):
            return None
        return entities_in(rows[patch], level, SCOPES[scope], placed=True)

    for scope, level in product(SCOPES, LEVELS):
        sets = ([touched((*task, n), level, scope) for n in names] for task in statuses.index)
        key = {"measure": "jaccard", "scope": scope, "variant": "by_lines", "level": level}
        yield key | _agreement(sets, _jaccard)


def _spreads(
    names: list[str], scores: LocalizationScores, changes: Changes, metrics: Sequence[Metric]
) -> Iterator[Row]:
    for scope, variant in product(SCOPES, SCORED_VARIANTS):
        by_level = np.stack([scores.of(name, scope, variant)["f1"] for name in names], axis=1)
        for level, values in zip(LEVELS, by_level, strict=True):
            key = {"measure": "f1", "scope": scope, "variant": variant, "level": level}
            yield key | _spread(values, np.zeros_like(values))
    own = [changes.matrix.authors.index(name) for name in names]
    for scope, metric in product(SCOPES, without_terms(metrics)):
        key = {"measure": "change", "scope": scope}
        key |= {"analyzer": metric.analyzer, "metric": metric.name}
        values, noise = changes.registered(scope, metric)
        yield key | _spread(values[own], noise[own])


def _side_by_side(rows: pd.DataFrame, value: str, names: list[str]) -> pd.DataFrame:
    """Return a value with a row per task and a column per repetition."""
    return rows.pivot(index=TASK, columns="model", values=value).reindex(columns=names)


def _agreement(
    tasks: Iterable[Iterable[_Value]], compare: Callable[[_Value, _Value], float | None]
) -> Row:
    """Return the number of tasks, and the sum of their mean agreements over pairs of repetitions.

    Agreement by pairs does not fall as repetitions are added, and each task weighs the same.
    """
    means = []
    for values in tasks:
        compared = (compare(*pair) for pair in combinations(values, 2))
        if defined := [value for value in compared if value is not None]:
            means.append(fmean(defined))
    return {"n": len(means), "sum": sum(means)}


def _over_projects(agreements: list[Row]) -> Iterator[Row]:
    rows = pd.DataFrame(agreements)
    key = [name for name in rows.columns if name not in ("n", "sum")]
    for values, own in rows.groupby(key, dropna=False):
        n = own["n"].sum()
        yield dict(zip(key, values, strict=True)) | {
            "n": n,
            "mean": own["sum"].sum() / n if n else None,
        }


def _same(one: str, other: str) -> bool | None:
    return None if pd.isna(one) and pd.isna(other) else one == other


def _jaccard(one: set[Entity] | None, other: set[Entity] | None) -> float | None:
    if one is None or other is None or not (one or other):
        return None
    return len(one & other) / len(one | other)


def _spread(values: Floats, noise: Floats) -> Row:
    """Return the spread of the repetitions' means, over the tasks that all of them have.

    Both arrays have a row per repetition and a column per task.
    """
    complete = np.flatnonzero(~np.isnan(values).any(axis=0))
    if not len(complete):
        return {"n": 0}
    bounds = noise[:, complete].max(axis=0)
    means = [
        clean_mean(denoise(own, bounds)) for own in denoise_blocks(values[:, complete], bounds)
    ]
    spread = {"mean": mean(means), "sd": stdev(means), "lowest": min(means), "highest": max(means)}
    return {"n": len(complete)} | spread
