"""Sentences that sum up the verdicts of many comparisons."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from agentdebt.core.report import numbers
from agentdebt.core.report.rows import grouped, where
from agentdebt.core.report.words import in_sentence, listed
from agentdebt.core.tables.table import Row
from agentdebt.replay.report.comparisons import FOUND, NOT_TESTABLE, SAME

CALIBRATED = "calibrated_reading"
_REASONS = {"reading": "not_testable", CALIBRATED: "calibrated_not_testable"}
_MOST_NAMED = 3


class Statement(NamedTuple):
    """One line of a conclusion: what it is about, its claim, and the rest of its text."""

    about: str
    claim: str  # in bold
    rest: str

    def plus(self, *sentences: str) -> "Statement":
        """Return the statement with these sentences added, skipping empty ones."""
        return self._replace(rest=" ".join(filter(None, (self.rest, *sentences))))


def tally(about: str, tests: list[Row], unit: str, column: str = "reading") -> Statement:
    """Sum up the tests: first what was found, if anything, and then the count of all the rest."""
    by_reading, whole = grouped(tests, column), numbers.counted(len(tests), unit)
    if set(by_reading) == {NOT_TESTABLE}:
        return Statement(about, "Not testable:", f"{_reason(tests, column)}.")
    # Ties in a few comparisons must not be the headline over doubt in the others.
    leading = [word for word in FOUND if word in by_reading] or [
        next(word for word in ("inconclusive", NOT_TESTABLE, *SAME) if word in by_reading)
    ]
    claim = listed(
        f"{'a difference' if word == 'differ' else word} in {len(by_reading[word]):,}"
        for word in leading
    )
    others = ", ".join(
        f"{len(by_reading[word]):,} {word}"
        for word in (*SAME, "inconclusive", NOT_TESTABLE)
        if word in by_reading and word not in leading
    )
    statement = Statement(about, claim.capitalize(), f"of {whole}{others and '; '}{others}.")
    if leading == [NOT_TESTABLE]:
        statement = statement.plus(f"The cause is {_reason(by_reading[NOT_TESTABLE], column)}.")
    if set(by_reading) == {"identical"}:
        return statement.plus("Without variation, that is not testable.")
    return statement.plus(_margins(by_reading.get("equivalent", [])))


def where_found(tests: list[Row]) -> Iterator[str]:
    """Yield a sentence for each kind of finding, naming the models or metrics that have it."""
    models, metrics = (len(grouped(tests, name)) for name in ("model", "label"))
    by_reading = grouped(tests, "reading")
    for word in FOUND:
        own = by_reading.get(word, [])
        if not 0 < len(own) < len(tests):
            continue
        if models == 1:
            names = [in_sentence(test["label"]) for test in own]
        else:
            names = [
                f"{model} ({numbers.counted(len(found), 'metric')})" if metrics > 1 else model
                for model, found in grouped(own, "model").items()
            ]
        if names[_MOST_NAMED:]:
            names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more"]
        yield f"{'Found for' if word == 'differ' else f'{word.capitalize()}:'} {listed(names)}."


def disagreement(tests: list[Row], unit: str) -> str | None:
    """Describe where the registered and calibrated verdicts differ, and why; None if nowhere."""
    differing = where(tests, verdicts_differ=True)
    if not differing:
        return None
    causes = Counter(map(_cause, differing))
    why = [cause if len(causes) == 1 else f"in {n:,}, {cause}" for cause, n in causes.most_common()]
    return (
        f"The registered and calibrated verdicts differ in {len(differing):,} of "
        f"{numbers.counted(len(tests), unit)}: {'; '.join(why)}."
    )


def _margins(equivalent: list[Row]) -> str:
    if not equivalent:
        return ""
    first, *others = equivalent
    margin = f"±{numbers.amount(first['margin'])} in {in_sentence(first['label'])}"
    return f"Equivalent means within {'a margin such as ' if others else ''}{margin}."


def _reason(tests: list[Row], column: str) -> str:
    """Return why the comparison with the most data is not testable."""
    fullest = max(tests, key=lambda test: (test["projects"] or 0, test["n"] or 0))
    return str(fullest[_REASONS[column]])


def _cause(test: Row) -> str:
    if test[CALIBRATED] not in FOUND:
        return "the calibrated test does not confirm the finding"
    if test["reading"] in FOUND:
        return "they find opposite differences"
    return "only the calibrated test finds a difference"
