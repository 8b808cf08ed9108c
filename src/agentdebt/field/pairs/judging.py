"""The judge's verdicts on the study's pull requests."""

from collections.abc import Collection, Iterator, Sequence

from agentdebt.code.pairs.proposal import Proposal
from agentdebt.core.llm.asking import Answer, Asker, Question, warn_of_failures
from agentdebt.core.runtime.progress import counted
from agentdebt.core.tables.table import Row
from agentdebt.field.config import NOT_COMPARED
from agentdebt.field.pairs.judge import is_truncated, read_verdict, request_for
from agentdebt.field.pairs.reading import Key, read_changes
from agentdebt.field.pairs.tables import JUDGED


def pulls_to_judge(pulls: list[Row], sample: str) -> set[Key]:
    """Return the keys of the pull requests in the judge's sample: `matched` or `all`."""
    matched = {Key.of(pull) for pull in pulls if pull["match_id"]}
    compared = {Key.of(pull) for pull in pulls if pull["cohort"] not in NOT_COMPARED}
    return matched | compared if sample == "all" else matched


def verdicts(
    changes: Sequence[str], keys: Collection[Key], asker: Asker, repetitions: int
) -> Iterator[Row]:
    """Ask the judge about these pull requests, and yield a row per pair and repetition."""

    def cases() -> Iterator[tuple[Key, Proposal, Question]]:
        for key, change in (own for own in read_changes(changes) if own[0] in keys):
            for repetition in range(1, repetitions + 1):
                yield key, change, Question(key.name, request_for(change), repetition)

    asker.ask(lambda: (question for _, _, question in cases()))
    failures = []
    for key, change, question in counted(cases(), "verdicts read"):
        about = key._asdict() | {"repetition": question.repetition}
        failures.append((answer := asker.answer(question)).failure)
        own = rows_of(change, answer)
        yield from (about | {"pair": pair} | row for pair, row in own.items())
    warn_of_failures(failures, "the judge of the pairs")


def rows_of(change: Proposal, answer: Answer) -> dict[str, Row]:
    """Return the row of each judged pair, from one answer of the judge."""
    shown = {"truncated": is_truncated(change)}
    if answer.failure:
        return {pair: shown | {"missing": answer.failure} for pair in JUDGED}
    return {
        pair: shown | {"state": own.state, "evidence": own.evidence, "overruled": overruled}
        for pair, (own, overruled) in read_verdict(change, answer.text).items()
    }
