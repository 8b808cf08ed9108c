"""The tests of the differences between trajectories, in which only projects are independent."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from agentdebt.code.analyzers.catalogue import Metric, without_terms
from agentdebt.core.stats.answer import LESS, MORE, SAME, UNDECIDED
from agentdebt.core.stats.arms import Units
from agentdebt.core.stats.calibrated import Thresholds, calibrate_pair
from agentdebt.core.stats.family import benjamini_hochberg
from agentdebt.core.stats.noise import Floats, denoise, float_noise
from agentdebt.core.stats.outcome import ALL_EQUAL
from agentdebt.core.tables.frames import index_from
from agentdebt.core.tables.metric_store import MetricStore
from agentdebt.core.tables.table import Row
from agentdebt.replay.answers.basis import PASSING
from agentdebt.replay.answers.debt import MAY_DO_LESS, TOO_FEW
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.tables.chains import CARRIED, FILE_WINS, FIX_WINS
from agentdebt.replay.tables.compounding import (
    CIRCUMSTANCES,
    COMPOUNDING_SLOPES,
    COMPOUNDING_TESTS,
    COMPOUNDS,
    OVERWRITING,
    PAIRED,
    SUMMARIES,
)

INCONCLUSIVE, IDENTICAL, REVERSES = "inconclusive", "identical", "reverses"
UNFINISHED, MAY_BE_MERGING, NOT_MET = "unfinished", "may_be_merging", "own_code_not_met"

_ARM = ["model", "contrast", "variant"]
_FAMILY = ["contrast", "variant", "summary", "primary"]
_SIGNS = {"higher": 1, "lower": -1}


def across_projects(summaries: Floats, thresholds: Thresholds) -> Row:
    """Test one summary of a difference, which is NaN for a project that has none."""
    known = summaries[~np.isnan(summaries)]
    values = denoise(known, float_noise(known))
    found = calibrate_pair(Units(values, np.arange(len(values))), thresholds)
    # A few values, or equal ones, tell too little of it for an interval.
    has_spread = found.p_calibrated is not None and np.ptp(values) > 0
    return {
        "projects": found.projects,
        "higher": int((values > 0).sum()),
        "lower": int((values < 0).sum()),
        "difference": found.difference,
        "low": found.difference_low if has_spread else None,
        "high": found.difference_high if has_spread else None,
        "p": found.p_calibrated,
        "not_testable": found.calibrated_not_testable,
        "rises": found.rises,
    }


def compounding_tests(
    slopes: str | Path,
    projects: Sequence[str],
    models: Sequence[str],
    metrics: Sequence[Metric],
    thresholds: Thresholds,
) -> list[Row]:
    """Return the rows of compounding_tests.csv, from the file compounding_slopes.csv."""
    of_releases = {(m.analyzer, m.name): m for m in without_terms(metrics) if not m.of_patch}
    rows = list(_tests(slopes, projects, models, of_releases, thresholds))
    p = pd.DataFrame(rows, columns=[*_FAMILY, "p"]).astype({"p": float}).groupby(_FAMILY)["p"]
    for row, q in zip(rows, p.transform(benjamini_hochberg), strict=True):
        row |= {"q": q, "test_verdict": _verdict(row, q < thresholds.alpha)}
    by_key = {_key(row): row for row in rows}
    for row in rows:
        metric = of_releases[row["analyzer"], row["metric"]]
        is_main = row["summary"] == "slope" and row["variant"] == FILE_WINS
        if is_main and metric.worse in _SIGNS and row["contrast"] != OVERWRITING:
            row["verdict"], row["undecided"] = _answer(row, metric, by_key)
    return rows


def _tests(
    slopes: str | Path,
    projects: Sequence[str],
    models: Sequence[str],
    metrics: Mapping[tuple[str, str], Metric],
    thresholds: Thresholds,
) -> Iterator[Row]:
    named = (rows.drop_duplicates() for rows in COMPOUNDING_SLOPES.batches(slopes, _ARM))
    arms = sorted({(*own,) for rows in named for own in rows.to_numpy() if own[0] in models})
    fields = [*SUMMARIES, *CIRCUMSTANCES]
    store = MetricStore(
        index_from(["analyzer", "metric"], metrics),
        fields,
        index_from(_ARM, arms),
        index_from(["project"], zip(projects)),
    ).fill(COMPOUNDING_SLOPES.batches(slopes, [*COMPOUNDING_SLOPES.key, *fields]))
    for (analyzer, name), metric in metrics.items() if arms else ():
        about = {"analyzer": analyzer, "metric": name, "primary": metric.primary}
        for arm, values in zip(arms, store.read(analyzer, name).swapaxes(0, 1), strict=True):
            own = dict(zip(fields, values, strict=True))
            key = dict(zip(_ARM, arm, strict=True)) | about
            key |= {flag: bool((own[flag] == 1).any()) for flag in ("unfinished", "collided")}
            if key["contrast"] == COMPOUNDS:
                met = across_projects(own["slope"][own["meets_own_code"] > 0], thresholds)
                key["same_on_own_code"] = met["not_testable"] == ALL_EQUAL
            for summary in SUMMARIES:
                yield key | {"summary": summary} | across_projects(own[summary], thresholds)


def _verdict(test: Row, is_significant: bool) -> str:
    if is_significant:
        return "higher" if test["rises"] else "lower"
    if test["p"] is not None:
        return INCONCLUSIVE
    return IDENTICAL if test["not_testable"] == ALL_EQUAL else "not_testable"


def _answer(
    slope: Row, metric: Metric, tests: Mapping[tuple[str, ...], Row]
) -> tuple[str, str | None]:
    """Return whether debt grows faster, and the reason if that is `undecided`."""
    verdict, peak = slope["test_verdict"], tests[_key(slope, summary="peak")]
    is_compounding = slope["contrast"] == COMPOUNDS

    def agrees(variant: str) -> bool:
        return bool(tests.get(_key(slope, variant=variant), {}).get("test_verdict") == verdict)

    if slope["unfinished"]:
        return UNDECIDED, UNFINISHED
    if verdict == IDENTICAL and not peak["higher"] + peak["lower"]:
        is_untried = is_compounding and not slope["same_on_own_code"]
        return (UNDECIDED, NOT_MET) if is_untried else (SAME, None)
    if verdict not in _SIGNS:
        return UNDECIDED, TOO_FEW if verdict == "not_testable" else INCONCLUSIVE
    # Debt that is added early and then overwritten has a falling slope, and is no less debt.
    if (peak["higher"] - peak["lower"]) * _SIGNS[verdict] <= 0:
        return UNDECIDED, REVERSES
    if verdict == metric.worse:
        # Independent patches that collide lose debt when they are carried, and a chain keeps it.
        is_confirmed = agrees(PAIRED) if metric.injectable else not slope["collided"]
        return (UNDECIDED, MAY_BE_MERGING) if is_compounding and not is_confirmed else (MORE, None)
    if not agrees(PASSING):
        return UNDECIDED, MAY_DO_LESS
    # A conflict that takes only some of a patch's files can leave neither side's implementation.
    if slope["contrast"] == f"{CARRIED} - {HUMAN}" and not agrees(FIX_WINS):
        return UNDECIDED, MAY_BE_MERGING
    return LESS, None


def _key(row: Row, **other: str) -> tuple[str, ...]:
    return tuple((row | other)[name] for name in COMPOUNDING_TESTS.key)
