"""The comparison of the agents' states with their matched partners', in one variant."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agentdebt.code.pairs.states import BUILD_ONLY, MATCHED, NOT_APPLICABLE, STATES
from agentdebt.core.stats.family import benjamini_hochberg
from agentdebt.core.stats.groups import Groups
from agentdebt.core.stats.odds import common_odds
from agentdebt.core.stats.outcome import Outcome
from agentdebt.core.stats.standardised import ranked_rates, sign_test, standardised_gap
from agentdebt.core.tables.table import Row
from agentdebt.field.answers import Answering
from agentdebt.field.cohorts import agent_cohorts, by_agents
from agentdebt.field.pairs.tables import ALL, BANDS, PAIRS, RULE, SMALL
from agentdebt.field.tables import ALL_AGENTS

_STRATA = {
    "standardised": ["linked_issue", "ships_test", "band"],
    "without_tests": ["linked_issue", "band"],
}


class PairAnalysis:
    """The analysis of the pairs' states in one variant: by rule, or by the judge."""

    def __init__(
        self, decided: pd.DataFrame, variant: str, reference: str, alpha: float, seed: int
    ) -> None:
        if variant == RULE:
            decided = decided.assign(state=decided["rule_state"], truncated=None, overruled=None)
        else:  # Analyse the module's pair, always by rule, on just the judged pull requests.
            pull = [decided[column] for column in ("repository", "number", "commit")]
            each = decided["missing"].eq("not_chosen").groupby(pull, dropna=False)
            decided = decided[~each.transform("any")]
        self._rows = rows = decided.assign(is_agent=by_agents(decided))
        self._variant, self._reference, self._alpha, self._seed = variant, reference, alpha, seed
        known = rows.dropna(subset=["state", "match_id"])
        self._partners = known[known.duplicated(["pair", "match_id"], keep=False)]

    def answers(self, answering: Answering) -> Iterator[Row]:
        """Yield each agent's rate of `matched` against that of all like pull requests."""
        rows = _applicable(self._rows.dropna(subset="state"))
        for pair, own in rows.assign(value=rows["state"].eq(MATCHED) * 1.0).groupby("pair"):
            about = {"variant": self._variant, "pair": pair}
            yield from (about | row for row in answering.on_values(own))

    def distributions(self) -> Iterator[Row]:
        """Yield the counts of each state, by pair, sample, cohort and size band."""
        for sample, rows in (("all", self._rows), ("partners", self._partners)):
            cohorts = agent_cohorts(rows) | {ALL_AGENTS: rows[rows["is_agent"]]}
            cohorts[self._reference] = rows[rows["cohort"] == self._reference]
            for cohort, own in cohorts.items():
                with_all = pd.concat([own, own.assign(band=ALL)])
                for (pair, band), cell in with_all.groupby(["pair", "band"]):
                    key = {"pair": pair, "sample": sample, "cohort": cohort, "band": band}
                    yield {"variant": self._variant} | key | _distribution(cell)

    def gaps(self) -> Iterator[Row]:
        """Yield the agents' matched rate minus their partners', by pair and kind of estimate."""
        for pair, rows in self._partners.groupby("pair"):
            same = rows.duplicated(["match_id", "band"], keep=False)
            parts = dict.fromkeys(("crude", *_STRATA), rows)
            parts |= {"same_band": rows[same], "other_band": rows[~same]}
            parts |= {band: rows[rows["band"] == band] for band in BANDS}
            for estimate, own in parts.items():
                if gap := self._gap(_applicable(own), _STRATA.get(estimate, [])):
                    yield {"variant": self._variant, "pair": pair, "estimate": estimate} | gap

    def tests(self) -> Iterator[Row]:
        """Yield each pair's sign test and logistic test, adjusted across the pairs."""
        rows = _applicable(self._partners)
        for name, test in (("sign", _sign), ("logistic", self._logistic)):
            outcomes = [test(rows[rows["pair"] == pair]) for pair in PAIRS]
            adjusted = benjamini_hochberg(np.array([outcome.p for outcome in outcomes], float))
            for pair, outcome, p in zip(PAIRS, outcomes, adjusted, strict=True):
                key = {"variant": self._variant, "pair": pair, "test": name}
                yield asdict(outcome) | key | {"p_bh": p}

    def ranks(self) -> Iterator[Row]:
        """Yield the agents' build-only rate in each pair, with its rank and how stable that is."""
        rows = _applicable(self._rows[self._rows["is_agent"]].dropna(subset="state"))
        if len(rows):
            kinds, pairs = pd.factorize(rows["pair"], sort=True)
            events = np.asarray(rows["state"] == BUILD_ONLY, float)
            ranked = ranked_rates(events, kinds, _clusters(rows), self._alpha, self._seed)
            for pair, n, own in zip(pairs, np.bincount(kinds), ranked, strict=True):
                about = {"variant": self._variant, "pair": pair, "n": n, "small": n < SMALL}
                yield about | own._asdict()

    def _gap(self, rows: pd.DataFrame, by: Sequence[str]) -> Row | None:
        strata = rows.groupby(list(by))["is_agent"] if by else None
        kept = rows[strata.transform("nunique") > 1] if strata else rows
        n, n_against = int(kept["is_agent"].sum()), int((~kept["is_agent"]).sum())
        if not (n and n_against):
            return None
        gap = standardised_gap(_groups(kept, MATCHED, by), _clusters(kept), self._alpha, self._seed)
        return gap._asdict() | {
            "n": n,
            "n_against": n_against,
            "dropped": len(rows) - len(kept),
            "repositories": kept["repository"].nunique(),
            "small": min(n, n_against) < SMALL,
        }

    def _logistic(self, rows: pd.DataFrame) -> Outcome:
        if not len(rows):
            return Outcome(0, not_testable="the pair applies to none")
        return common_odds(_groups(rows, BUILD_ONLY, ["repository"]).comparable(), self._alpha)


def _distribution(rows: pd.DataFrame) -> Row:
    counts = {state: int(rows["state"].eq(state).sum()) for state in STATES}
    n = sum(counts.values())
    applicable = n - counts[NOT_APPLICABLE]
    rates = {f"{s}_rate": counts[s] / applicable for s in (MATCHED, BUILD_ONLY) if applicable}
    flags = {f: int(rows[f].eq(True).sum()) for f in ("truncated", "overruled") if rows[f].count()}
    sizes = {"n": n, "without_state": len(rows) - n, "small": applicable < SMALL}
    return counts | rates | flags | sizes


def _sign(rows: pd.DataFrame) -> Outcome:
    """Run the sign test on the matched couples in which the pair applies to both sides."""
    both = rows[rows.duplicated("match_id", keep=False)]
    lead = (both["state"].eq(MATCHED) * (2 * both["is_agent"] - 1)).groupby(both["match_id"]).sum()
    return sign_test(int((lead > 0).sum()), int((lead < 0).sum()))


def _applicable(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["state"] != NOT_APPLICABLE]


def _groups(rows: pd.DataFrame, state: str, by: Sequence[str]) -> Groups:
    strata = np.asarray(rows.groupby(list(by)).ngroup() if by else np.zeros(len(rows)), np.intp)
    events = np.asarray(rows["state"] == state, float)
    return Groups(events, rows["is_agent"].to_numpy(bool), strata)


def _clusters(rows: pd.DataFrame) -> NDArray[np.intp]:
    return pd.factorize(rows["repository"], sort=True)[0]
