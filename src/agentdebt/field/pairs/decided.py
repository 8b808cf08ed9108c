"""Each pull request's four states, from the rules and from the judge."""

from collections import defaultdict
from collections.abc import Iterator

from agentdebt.core.tables.table import Row
from agentdebt.field.pairs.reading import Key
from agentdebt.field.pairs.tables import BANDS, JUDGE, JUDGED, RULE


def decided(pulls: list[Row], ruled: list[Row], verdicts: list[Row] | None) -> Iterator[Row]:
    """Yield each pull request's final state in each pair: the judge's if there is one.

    Where the judge gave no state, the rule's does not stand in for it.
    """
    by_key = {Key.of(pull): pull for pull in pulls}
    first = {(Key.of(v), v["pair"]): v for v in verdicts or () if v["repetition"] == 1}
    for row in ruled:
        pull = by_key[Key.of(row)]
        lines = pull["changed_lines"]
        band = None if lines is None else next(n for n, most in BANDS.items() if lines <= most)
        about = {"cohort": pull["cohort"], "match_id": pull["match_id"], "band": band}
        own = row | about | {"decided_by": RULE, "rule_state": row["state"]}
        if verdicts is not None and row["pair"] in JUDGED:
            unjudged = {"state": None, "evidence": None, "missing": row["missing"] or "not_chosen"}
            own |= first.get((Key.of(row), row["pair"]), unjudged) | {"decided_by": JUDGE}
        yield own


def stability(ruled: list[Row], verdicts: list[Row]) -> Iterator[Row]:
    """Yield, by pair, how often the judge's repetitions differ, and agree with the rules."""
    by_rule = {(Key.of(row), row["pair"]): row["state"] for row in ruled}
    states = defaultdict(list)
    for verdict in verdicts:  # in the order of their repetitions
        states[Key.of(verdict), verdict["pair"]].append(verdict["state"])
    for pair in JUDGED:
        whole = {case: own for case, own in states.items() if case[1] == pair and all(own)}
        if whole:
            repetitions = len(next(iter(whole.values())))
            changed = sum(len(set(own)) > 1 for own in whole.values()) / len(whole)
            yield {
                "pair": pair,
                "n": len(whole),
                "repetitions": repetitions,
                "changed": changed if repetitions > 1 else None,
                "as_by_rule": sum(own[0] == by_rule[c] for c, own in whole.items()) / len(whole),
            }
