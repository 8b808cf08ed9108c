"""One contrast's effect, in the metric's own unit and in plain words."""

from collections.abc import Iterator

from agentdebt.core.report import numbers
from agentdebt.core.report.rows import where
from agentdebt.core.report.words import in_sentence
from agentdebt.core.tables.table import Row
from agentdebt.replay.report.comparisons import FOUND, effect, name_of
from agentdebt.replay.report.results import Results
from agentdebt.replay.report.tally import Statement


def clearest_effect(results: Results, tests: list[Row]) -> Iterator[Statement]:
    """Describe the contrast with the smallest p-value, preferring one that is a finding.

    Only one is described, since no single number could stand for them all.
    """
    known = [test for test in tests if test["difference"] and test["p"] is not None]
    if not known:
        return
    test = min(known, key=_clarity)
    about = "Clearest effect" if tests[1:] else "Effect"
    contrary = test["reading"] in FOUND and test["effect_size"] * test["difference"] < 0
    yield Statement(about, "", f"{_in_words(test)} ({_test_summary(test)}).").plus(
        *_human_change(results, test),
        "The ranks point the other way than the mean." if contrary else "",
    )


def _clarity(test: Row) -> tuple[bool, float, float]:
    return test["reading"] not in FOUND, test["p"], -abs(test["effect_size"])


def _in_words(test: Row) -> str:
    falls = test["difference"] < 0
    size, side = _size(test), "lower" if falls else "higher"
    first, second = test["arms"]
    if test["hypothesis"] == "H01":
        return f"The mean F1 of {test['model']} is {size} {side} at {first} than at {second} level"
    opening = f"With {name_of(first)}, {in_sentence(test['label'])}"
    if test["hypothesis"] == "H03":
        return f"{opening} would grow by {size} {'less' if falls else 'more'} per release"
    other = second if test["hypothesis"] == "H02a" else "the human"
    return f"{opening} ends {size} {side} per task than with {other}"


def _size(test: Row) -> str:
    """Format a difference without its sign, which the words give, and mirror its interval too."""
    value, low, high = test["difference"], test["difference_low"], test["difference_high"]
    if value < 0 and low is not None and high is not None:
        low, high = -high, -low
    return f"{numbers.amount(abs(value))} {numbers.interval(low, high, numbers.amount)}".strip()


def _human_change(results: Results, test: Row) -> Iterator[str]:
    key = {name: test[name] for name in ("model", "scope", "analyzer", "metric")}
    for row in where(results.debt, **key) if test["hypothesis"] == "H02b" else ():
        yield f"The human's mean change is {numbers.signed(row['human_mean'])}."


def _test_summary(test: Row) -> str:
    """Return a contrast's effect size, sample size and verdicts as text."""
    verdict = test["finding"] if test["finding"] in ("robust", "borderline") else test["reading"]
    if test["calibrated_reading"] != test["reading"]:
        verdict += f" as registered; calibrated: {test['calibrated_reading']}"
    size = effect(test["effect_measure"], test["effect_size"])
    size = f"{size} {numbers.interval(test['effect_low'], test['effect_high'])}".strip()
    return f"{size}, n = {numbers.count(test['n'])}; {verdict}"
