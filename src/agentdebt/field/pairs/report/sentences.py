"""The plain answers at the top of the page on pairs."""

from collections.abc import Iterator

from markupsafe import Markup

from agentdebt.code.pairs.states import MATCHED, NOT_APPLICABLE
from agentdebt.core.report import numbers
from agentdebt.core.report.rows import where
from agentdebt.core.report.words import Sentence
from agentdebt.core.tables.table import Row
from agentdebt.field.pairs.report.results import PairResults
from agentdebt.field.pairs.tables import ALL, SMALL
from agentdebt.field.report.sentences import like_for_like
from agentdebt.field.tables import ALL_AGENTS

_QUESTIONS = {
    "module": "Does an agent's change of logic come with a unit test?",
    "architecture": "Does its change of an interface come with an integration test?",
    "system": "Does its change of the whole system come with an end-to-end test?",
    "requirement": "Was the need that it states validated or signed off?",
}


def sentences(results: PairResults) -> Iterator[Sentence]:
    """Yield each pair's question with its answer: by the judge if there is one, else by rule."""
    for pair, question in _QUESTIONS.items():
        yield Sentence(pair, question, _answer(results, results.variants[0], pair))


def _answer(results: PairResults, variant: str, pair: str) -> str:
    states = where(results.states, variant=variant, pair=pair, sample="all", band=ALL)
    sides = {row["cohort"]: row for row in states}
    own, other = sides.get(ALL_AGENTS), sides.get(results.reference)
    if not (said := _rate(own, "pull request")):
        return _why_none(own, "pull request by an agent")
    if not (against := _rate(other, f"{results.reference} one")):
        return f"In {said}. {_why_none(other, f'{results.reference} pull request')}"
    answers = where(results.answers, variant=variant, pair=pair)
    sentence = Markup("In {}, as against {}. Like for like, the rate is {}.")
    return sentence.format(said, against, like_for_like(answers, results.alpha, is_share=True))


def _rate(side: Row | None, noun: str) -> str:
    if not side or not (n := side["n"] - side[NOT_APPLICABLE]):
        return ""
    share = f" ({numbers.percent(side[MATCHED] / n)})" if n >= SMALL else ""
    return f"{side[MATCHED]:,} of {numbers.counted(n, noun)}{share}"


def _why_none(side: Row | None, noun: str) -> str:
    if not side:
        return f"The study has no {noun}."
    if not side["n"]:
        return f"No {noun} could be read for this, of {side['without_state']:,}."
    unread = f", though {side['without_state']:,} could not be read" * bool(side["without_state"])
    return f"No {noun} shows such work{unread}."
