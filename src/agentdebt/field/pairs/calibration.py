"""The agreement of each variant with human raters, and whether it meets the criteria."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from statistics import fmean

from agentdebt.code.pairs.states import MATCHED, NOT_APPLICABLE
from agentdebt.core.rating.agreement import agreement
from agentdebt.core.rating.config import ADJUDICATION
from agentdebt.core.rating.consensus import consensus
from agentdebt.core.stats.standardised import sign_test
from agentdebt.core.tables.table import Row
from agentdebt.field.config import HUMAN, UNLABELLED
from agentdebt.field.pairs.reading import Key
from agentdebt.field.pairs.tables import ALL, JUDGE, PAIRS, RULE

CONSENSUS = "consensus"

_AGREEMENT, _KAPPA, _PULL_REQUESTS = 0.8, 0.61, 25  # as published
_DRIFT = 0.1
_COLUMNS = {RULE: "rule_state", JUDGE: "state"}


class Calibration:
    """The comparison of the rules' and the judge's states with the raters' labels."""

    def __init__(self, decided: list[Row], labels: list[Row], variants: list[str], alpha: float):
        by_case = {(Key.of(row), row["pair"]): row for row in decided}
        self._cases = {row["case"]: by_case[Key.of(row), row["pair"]] for row in labels}
        self._raters = sorted({row["rater"] for row in labels} - {ADJUDICATION})
        self._variants, self._alpha = variants, alpha
        self._labels = given = defaultdict[str, dict[str, str]](dict)
        for row in (row for row in labels if row["label"]):
            given[row["rater"]][row["case"]] = row["label"]
        for case, row in self._cases.items():
            own = {CONSENSUS: consensus(case, given, self._raters).label}
            own |= {variant: row[_COLUMNS[variant]] for variant in variants}
            for source in (source for source in own if own[source]):
                given[source][case] = str(own[source])

    def rows(self) -> Iterator[Row]:
        """Yield the agreement of each variant with the raters, and among the raters."""
        sides = [(v, other) for v in self._variants for other in (*self._raters, CONSENSUS)]
        for one, other in (*sides, *combinations(self._raters, 2)):
            own = (self._compare(one, other, pair) for pair in (*PAIRS, ALL))
            yield from (row for row in own if row["n"])

    def criteria(self) -> Iterator[Row]:
        """Yield each variant's value on each criterion, and whether it passes."""
        for variant in self._variants:
            for criterion, (value, required, passes) in self._checks(variant).items():
                row = {"variant": variant, "criterion": criterion, "required": required}
                yield row | {"value": value, "passed": bool(value is not None and passes)}

    def _checks(self, variant: str) -> Mapping[str, tuple[float | None, str, bool]]:
        def at_least(least: float, *values: float | None) -> tuple[float | None, str, bool]:
            known = [value for value in values if value is not None]
            lowest = min(known) if known and len(known) == len(values) else None
            return lowest, f"at least {least:g}", (lowest or 0) >= least

        whole = self._compare(variant, CONSENSUS, ALL)
        each = [self._compare(variant, CONSENSUS, pair) for pair in PAIRS]
        raters = (self._compare(*two, ALL)["kappa"] for two in combinations(self._raters, 2))
        # All cases must be settled: leaving out the disputed, hard ones would flatter a variant.
        settled = len(self._labels[CONSENSUS]) / len(self._cases) if self._cases else None
        leniency = sign_test(whole["awarded"], whole["withheld"]).p or 1
        excess = whole["awarded"] - whole["withheld"]
        drifts = (row["drift"] for row in each if row["drift"] is not None)
        drift = max(drifts, key=abs, default=None)
        return {
            "pull_requests": at_least(_PULL_REQUESTS, *(row["n"] for row in each)),
            "settled": at_least(1, settled),
            "raters_kappa": at_least(_KAPPA, *raters),
            "agreement": at_least(_AGREEMENT, *(row["agreement"] for row in each)),
            "kappa": at_least(_KAPPA, whole["kappa"]),
            "leniency": (
                excess if whole["n"] else None,
                "not significantly above 0",
                excess <= 0 or leniency >= self._alpha,
            ),
            "drift": (drift, f"within {_DRIFT:g} of 0", abs(drift or 0) <= _DRIFT),
        }

    def _compare(self, one: str, other: str, pair: str) -> Row:
        pairs, second = list(PAIRS) if pair == ALL else [pair], self._labels[other]
        own = self._labels[one].items()
        first = {c: label for c, label in own if c in second and self._cases[c]["pair"] in pairs}
        both = [(label == MATCHED) - (second[case] == MATCHED) for case, label in first.items()]
        gap, other_gap = self._gap(first), self._gap({case: second[case] for case in first})
        return agreement(first, second, self._alpha)._asdict() | {
            "rater": one,
            "against": other,
            "pair": pair,
            "awarded": both.count(1),
            "withheld": both.count(-1),
            "drift": None if gap is None or other_gap is None else gap - other_gap,
        }

    def _gap(self, labels: dict[str, str]) -> float | None:
        """Return the agents' matched rate minus the others', as the analysis defines it."""
        matched = defaultdict(list)  # by whether an agent wrote it
        for case in (case for case in labels if labels[case] != NOT_APPLICABLE):
            is_agent = self._cases[case]["cohort"] not in (HUMAN, UNLABELLED)
            matched[is_agent].append(labels[case] == MATCHED)
        return fmean(matched[True]) - fmean(matched[False]) if len(matched) == 2 else None
