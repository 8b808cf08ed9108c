"""The tests between cohorts: as published, and within repositories, sizes and matched pairs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import combinations

import numpy as np
import pandas as pd

from agentdebt.core.stats.dominance import common_dominance, crude_dominance, kruskal_wallis
from agentdebt.core.stats.family import benjamini_hochberg
from agentdebt.core.stats.groups import Groups
from agentdebt.core.stats.odds import across_groups, common_odds, crude_odds
from agentdebt.core.stats.outcome import Outcome
from agentdebt.core.tables.table import Row
from agentdebt.field import published
from agentdebt.field.cohorts import DRAWN, agent_cohorts, whole_baseline
from agentdebt.field.summary import size_for, values_of
from agentdebt.field.tables import ALL_AGENTS, ALL_COHORTS, MEASURES

# The columns within whose values each variant compares.
_STRATA = {
    "published": [],
    "uncapped": [],
    "within_repository": ["repository"],
    "size_adjusted": ["half_doublings"],
    "repository_and_size": ["repository", "doublings"],
    "matched": ["match_id"],
}


def compare_cohorts(pulls: pd.DataFrame, reference: str, alpha: float, seed: int) -> list[Row]:
    """Test every measure in every variant, with p-values adjusted within each family."""
    rows = [row for name in MEASURES for row in _Measure(pulls, name, alpha, seed).rows(reference)]
    families = defaultdict(list)
    for row in rows:
        families[row["variant"], row["cohort"] == ALL_COHORTS].append(row)
    for family in families.values():
        for row, p in zip(family, benjamini_hochberg([row["p"] for row in family]), strict=True):
            row["p_bh"] = p
    return rows


class _Measure:
    """The comparisons of the cohorts on one measure."""

    def __init__(self, pulls: pd.DataFrame, name: str, alpha: float, seed: int) -> None:
        self._name, self._is_rate = name, MEASURES[name].is_rate
        self._alpha, self._seed = alpha, seed
        size = np.log2(1 + size_for(pulls, name))
        self._pulls = (
            pulls[["cohort", "repository", "baseline", "match_id"]]
            .assign(value=values_of(pulls, name), doublings=size // 1, half_doublings=size // 0.5)
            .dropna(subset="value")
        )

    def rows(self, reference: str) -> Iterator[Row]:
        pulls, agents = self._pulls, agent_cohorts(self._pulls)
        drawn = pulls[pulls["baseline"] == DRAWN]
        eligible = whole_baseline(pulls)
        others = {"published": drawn, "matched": pulls[pulls["cohort"] == reference]}
        for cohort, own in agents.items():
            for variant in _STRATA:
                row = self._contrast(own, others.get(variant, eligible), variant)
                found = published.ODDS_RATIOS.get((self._name, variant, cohort))
                yield row | {"cohort": cohort, "against": reference, "published_effect": found}
        agents.pop(ALL_AGENTS, None)
        # The paper has no human reviews, and so compares the agents with each other.
        if MEASURES[self._name].stage == "review":
            for first, second in combinations(agents, 2):
                row = self._contrast(agents[first], agents[second], "published")
                yield row | {"cohort": first, "against": second}
        groups = [own["value"].to_numpy() for own in (*agents.values(), drawn) if len(own)]
        if len(groups) > 1:
            outcome = across_groups(groups) if self._is_rate else kruskal_wallis(groups)
            key = {"measure": self._name, "variant": "published", "cohort": ALL_COHORTS}
            yield asdict(outcome) | key

    def _contrast(self, own: pd.DataFrame, other: pd.DataFrame, variant: str) -> Row:
        by = _STRATA[variant]
        both = pd.concat([own.assign(first=True), other.assign(first=False)]).dropna(subset=by)
        strata = np.asarray(both.groupby(by).ngroup() if by else np.zeros(len(both)), np.intp)
        groups = Groups(both["value"].to_numpy(), both["first"].to_numpy(bool), strata).comparable()
        key = {"measure": self._name, "variant": variant}
        if not len(groups.values):
            why = "no stratum has both sides" if len(other) else "the other side has no value"
            return asdict(Outcome(0, not_testable=why)) | key | {"n_against": 0, "strata": 0}
        first, second = groups.sides
        return (
            asdict(self._test(groups, is_stratified=bool(by)))
            | key
            | {"n": len(first), "n_against": len(second), "strata": groups.strata.max() + 1}
            | {"mean": first.mean(), "mean_against": second.mean()}
        )

    def _test(self, groups: Groups, is_stratified: bool) -> Outcome:
        if is_stratified:
            return (common_odds if self._is_rate else common_dominance)(groups, self._alpha)
        if self._is_rate:
            return crude_odds(groups, self._alpha)
        return crude_dominance(groups, self._alpha, self._seed)
