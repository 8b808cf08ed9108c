"""The requests that users have paid for must stay the same, or the ledger no longer answers them.

Renaming a class of an answer, or giving it a docstring, changes a request. The hashes come from
the released code.
"""

from agentdebt.code.pairs.proposal import Proposal, file_of_patch
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.field.pairs.judge import request_for
from agentdebt.review.comment import Comment
from agentdebt.review.config import Prompted
from agentdebt.review.evaluation.judge import judge_request
from agentdebt.review.index import Neighbour
from agentdebt.review.prompt import prompt_for
from agentdebt.review.routing import Context

MODEL = Prompted(model="scripted", endpoint="http://localhost:1/v1")
CASE = Comment("a.py", "@@ -1 +1 @@\n-n = 1\n+n = 2", "Why 2?", category="discussion")


def test_the_request_for_a_comment():
    prompt = prompt_for(CASE, Context([Neighbour(CASE, 1.0)], "discussion"), MODEL)
    assert value_hash(prompt.request).startswith("9315e8f149350059")


def test_the_request_for_a_score():
    assert value_hash(judge_request(CASE.row, "Name the 2.", MODEL)).startswith("442a0d5b1442d243")


def test_the_request_for_a_changes_pairs():
    change = Proposal.of("Raise the limit", "", [], [file_of_patch(CASE.path, CASE.hunk)])
    assert value_hash(request_for(change)).startswith("e5095feaabc0366f")
