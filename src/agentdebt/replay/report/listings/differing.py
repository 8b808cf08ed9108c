"""Where the registered analysis and the answers disagree about debt, and why."""

from collections.abc import Iterator

from agentdebt.core.report import numbers
from agentdebt.core.report.listing import Listing, prose, words
from agentdebt.core.report.rows import grouped, rows_of
from agentdebt.core.stats.answer import LESS, MORE, UNDECIDED
from agentdebt.core.tables.table import Row
from agentdebt.replay.answers.basis import APPLIED, SCOPE
from agentdebt.replay.answers.debt import MAY_DO_LESS
from agentdebt.replay.report.results import Results
from agentdebt.replay.tables.variants import REGISTERED

# The steps from the registered analysis to an answer, each by the variant that takes it.
_STEPS = {
    REGISTERED: "test code is left out",
    "changes_production": "patches that change no production code are left out",
    "compiling": "only patches that compile are counted",
    "passing": "only patches that pass the tests are counted",
}
_METHOD = (
    "The registered test mostly goes by ranks, and takes issues as independent. The answer goes "
    "by the mean, and leaves out issues that quote their fix"
)


def listings(results: Results) -> Iterator[Listing]:
    """Yield the table of the comparisons in which only one of the two finds more or less debt."""
    yield Listing(
        "differing",
        "Where the registered analysis and the answers differ",
        "The registered tests count test code, and patches that do not work. The reason is the "
        "first step towards the answer at which their verdict changes. That may also be because "
        "fewer fixes remain.",
        [
            words("Measure", "label", "analyzer", "metric"),
            words("As registered", "registered", show=_as_registered),
            words("The answer", "verdict", show=_in_words),
            prose("Why", "why"),
        ],
        list(_differing(results)),
        words("", "model"),
    )


def _differing(results: Results) -> Iterator[Row]:
    tests = results.tests
    own = tests[tests["hypothesis"].eq("H02b") & tests["primary"] & tests["variant"].isin(_STEPS)]
    found = grouped(rows_of(own), "model", "analyzer", "metric")
    worse = {(metric.analyzer, metric.name): metric.worse for metric in results.metrics}
    for answer in (row for model in results.models for row in results.answers.of(model)):
        metric = answer["analyzer"], answer["metric"]
        steps = {
            (row["scope"], row["variant"]): (_as_answer(row["verdict"], worse[metric]), row["n"])
            for row in found.get((answer["model"], *metric), [])
        }
        registered, _ = steps.get(("all", REGISTERED), (UNDECIDED, 0))
        if registered != answer["verdict"] and {registered, answer["verdict"]} & {MORE, LESS}:
            yield answer | {"registered": registered, "why": _why(answer, registered, steps)}


def _why(answer: Row, registered: str, steps: dict[tuple[str, str], tuple[str, int]]) -> str:
    last = "changes_production" if answer["basis"] == APPLIED else answer["basis"]
    for variant, step in _STEPS.items():
        verdict, n = steps.get((SCOPE, variant), (registered, 0))
        # A step that moves away from the answer does not explain it.
        if verdict != registered and (registered != UNDECIDED or verdict == answer["verdict"]):
            change = "appears" if registered == UNDECIDED else "is gone"
            return f"The finding {change} once {step} ({numbers.counted(n, 'issue')})"
        if variant == last:
            break
    if answer["undecided"] == MAY_DO_LESS:
        return "The patches are not known to pass, so they may only have done less"
    return _METHOD


def _as_answer(verdict: str, worse: str) -> str:
    if verdict in ("higher", "lower"):
        return MORE if verdict == worse else LESS
    return UNDECIDED


def _in_words(verdict: str) -> str:
    return {MORE: "More debt", LESS: "Less debt"}.get(verdict, verdict.capitalize())


def _as_registered(verdict: str) -> str:
    return "No finding" if verdict == UNDECIDED else _in_words(verdict)
