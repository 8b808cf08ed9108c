"""Corpora for tests, and a scripted reviewer's and judge's answers. No model runs."""

import json

from scripted_endpoint import say
from studies import write_lines

from agentdebt.review.config import CorpusKeys
from agentdebt.review.corpus import gather


def read_corpus(*sources, ledger=None, **settings):
    """Its comments by id, and the counts by reason."""
    comments, fates = gather(CorpusKeys(corpus=list(sources), **settings), ledger)
    return sorted(comments, key=lambda own: own.id), {own["reason"]: own["count"] for own in fates}


def comments_of(folder, rows, **source):
    return read_corpus({"file": write_lines(folder / "comments.jsonl", rows)} | source)


def remark(comment, category="refactoring", line=""):
    return say(json.dumps({"line": line, "comment": comment, "category": category}))


def score(value):
    return say(json.dumps({"reason": "Scripted.", "score": value}))


def shown(request):
    return request["messages"][1]["content"]
