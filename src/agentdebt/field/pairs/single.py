"""The pairs of one change in a user's own repository, as if it were a pull request."""

from pathlib import Path

from agentdebt.code.pairs.proposal import Proposal, files_between
from agentdebt.code.pairs.rules import module_pair, other_pairs, tests_in
from agentdebt.core.git.revisions import open_range
from agentdebt.core.llm.asking import Asker, Question
from agentdebt.core.tables.table import Row
from agentdebt.field.config import Judge
from agentdebt.field.pairs.judge import request_for
from agentdebt.field.pairs.judging import rows_of
from agentdebt.field.pairs.tables import JUDGE, RULE


def assess_change(repository: Path, revisions: str, asker: Asker | None) -> dict[str, Row]:
    """Return the state of each pair for a range of commits: by rule, or by the `asker`'s judge."""
    with open_range(repository, revisions) as (store, fork, head, messages):
        title = messages[0].partition("\n")[0]
        change = Proposal.of(title, "", messages, files_between(store, fork, head))
        decisions = other_pairs(change)
        decisions["module"] = module_pair(change, lambda: tests_in(store, head))
    found: dict[str, Row] = {
        name: {"state": own.state, "evidence": own.evidence, "decided_by": RULE}
        for name, own in decisions.items()
    }
    if asker:
        assert isinstance(asker.model, Judge)
        change = change.cut(asker.model.characters)
        question = Question(head, request_for(change))
        asker.ask(lambda: [question])
        for pair, row in rows_of(change, asker.answer(question)).items():
            found[pair] = {"state": None, "evidence": [], "decided_by": JUDGE} | row
    return found
