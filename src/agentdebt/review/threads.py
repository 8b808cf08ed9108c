"""Taking comments from GitHub's review threads, by the paper's filters."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from agentdebt.core.io.timestamps import to_moment
from agentdebt.review.comment import OWN_MARK, Comment, tidy
from agentdebt.review.github_threads import Threads

_COURTESIES = frozenset(
    "1 ack agree agreed done fixed got it lgtm no ok okay same sure thank thanks thx ty will do "  # noqa: SIM905
    "fix yeah yep yes you here ditto".split()
)


def from_threads(threads: Threads, since: date | None) -> Iterator[Comment | str]:
    """Yield each of GitHub's items as a comment, or the reason why it is dropped."""
    for item in threads.comments.values():
        pull = threads.pulls.get(_pull_of(item))
        # One that is not listed was opened since, or has not changed since before that day.
        if not pull:
            yield "pull_request_unlisted"
        elif since and pull["created_at"] < since.isoformat():
            yield "before_since"
        elif pull["state"] != "closed":
            yield "still_open"
        else:
            yield from_item(threads.repository, item)


def from_item(repository: str, item: Any) -> Comment | str:
    """Return one of GitHub's items as a comment, or the reason why it is dropped."""
    text, pull = tidy(item["body"]), _pull_of(item)
    if item["in_reply_to_id"]:
        return "reply"
    if item["by_bot"] or OWN_MARK in text:
        return "bot"
    if _COURTESIES.issuperset(re.findall(r"\w+", re.sub(r"@[\w-]+|:[\w+-]+:", "", text.lower()))):
        return "trivial"
    hunk = tidy(item["diff_hunk"])
    name, created = f"{repository}#{pull}/{item['id']}", to_moment(item["created_at"])
    return Comment(item["path"], hunk, text, name, repository, pull, created)


def _pull_of(item: Any) -> int:
    return int(item["pull_request_url"].rpartition("/")[2])
