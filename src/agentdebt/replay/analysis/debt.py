"""RQ2: what each author's patches added to the repository's metrics, and to its findings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from agentdebt.code.analyzers.catalogue import DIFF
from agentdebt.code.roles import SCOPES
from agentdebt.core.stats.noise import clean_mean, denoise
from agentdebt.core.tables.frames import find, index_from
from agentdebt.core.tables.table import Row
from agentdebt.replay.analysis.changes import Changes
from agentdebt.replay.analysis.design import Design
from agentdebt.replay.analysis.patch_matrix import Flags
from agentdebt.replay.analysis.study_metrics import NONE_APART, StudyMetrics

_SETTING = ["model", "scope", "analyzer"]
_RULE = [*_SETTING, "rule", "priority"]
_COUNTS = ["introduced", "removed", "introducing_patches", "removing_patches"]


def summarise(changes: Changes, design: Design) -> Iterator[Row]:
    """Yield each model's mean and median change of each metric, with the human's on its tasks."""
    for scope, metric in design.measures():
        (humans, *values), (human_noise, *noises) = changes.registered(scope, metric)
        for model, own, noise in zip(changes.matrix.authors[1:], values, noises, strict=True):
            if not len(at := np.flatnonzero(~np.isnan(own - humans))):
                continue
            bounds, sides = np.maximum(noise, human_noise)[at], (own - humans, own, humans)
            difference, change, human = (denoise(side[at], bounds) for side in sides)
            yield {
                "model": model,
                "scope": scope,
                "analyzer": metric.analyzer,
                "metric": metric.name,
                "n": len(at),
                "mean": clean_mean(change),
                "median": np.median(change),
                "human_mean": clean_mean(human),
                "human_median": np.median(human),
                "difference": clean_mean(difference),
            }


def measured_patches(changes: Changes, design: Design) -> dict[tuple[str, str], Flags]:
    """Return by scope and analyzer the patches whose findings are known.

    A patch that has no change in a scope is not among them, or an analyzer's failure would pass
    for a patch without findings. Nor is one that has none in the scope `all`, whose scan is the
    source of a whole-repository tool's findings.
    """
    nothing = np.zeros_like(changes.matrix.applied)
    measured: dict[tuple[str, str], Flags] = defaultdict(nothing.copy)
    for scope, metric in design.measures():
        measured[scope, metric.analyzer] |= ~np.isnan(changes.registered(scope, metric).values)
    return {key: patches & measured["all", key[1]] for key, patches in measured.items()}


def count_findings(
    findings: Iterable[pd.DataFrame],
    changes: Changes,
    design: Design,
    metrics: StudyMetrics = NONE_APART,
) -> pd.DataFrame:
    """Count each rule's introduced and removed findings, from a frame for each project."""
    matrix = changes.matrix
    counted = {
        (author, scope, analyzer): tasks
        for (scope, analyzer), patches in measured_patches(changes, design).items()
        for author, tasks in zip(matrix.authors, patches, strict=True)
    }
    settings, flags = index_from(_SETTING, counted), np.array(list(counted.values()))
    roles = pd.DataFrame([{"scope": s, "role": role} for s, own in SCOPES.items() for role in own])
    counts = []
    for project in findings:
        rows = metrics.named(project, "rule").merge(roles)
        setting, task = find(settings, rows), find(matrix.task_index, rows)
        known = (setting >= 0) & (task >= 0)
        counts.append(_count(rows[known][flags[setting[known], task[known]]]))
    totals = pd.concat(counts).groupby(_RULE, dropna=False, as_index=False)[_COUNTS].sum()
    for name in ("removed", "removing_patches"):  # The analyzer `diff` ignores removed lines.
        totals[name] = totals[name].astype("Int64").mask(totals["analyzer"] == DIFF)
    rules = zip(find(settings, totals), totals["analyzer"], totals["rule"], strict=True)
    among = (flags[at] & metrics.tasks_with(by, rule, matrix.tasks) for at, by, rule in rules)
    return totals.assign(patches=[own.sum() for own in among])


def _count(rows: pd.DataFrame) -> pd.DataFrame:
    rows["priority"] = rows["priority"].mask(rows["priority"] == "")
    rows = rows.assign(**{change: rows["change"] == change for change in _COUNTS[:2]})
    by_patch = rows.groupby([*_RULE, "issue"], dropna=False)[_COUNTS[:2]].sum()
    by_patch[_COUNTS[2:]] = by_patch > 0
    return by_patch.groupby(_RULE, dropna=False).sum().reset_index()
