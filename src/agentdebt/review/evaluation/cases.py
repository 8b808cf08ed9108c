"""Splitting the corpus in time, and retrieving for each test comment from the earlier part."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, time

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.stats.sampling import draw_order
from agentdebt.core.tables.table import Row
from agentdebt.review.classifier import Classifier
from agentdebt.review.comment import Comment
from agentdebt.review.config import HeldOut
from agentdebt.review.index import CommentIndex
from agentdebt.review.routing import context_of

INDEXED, TESTED = "indexed", "tested"


def split(comments: Sequence[Comment], test: HeldOut, seed: int) -> dict[str, list[Comment]]:
    """Split the comments at a cutoff in time into those indexed, tested, and left out, by reason.

    A pull request is tested only if its first comment is no earlier than the cutoff.
    """
    dated = sorted(((own.created, own) for own in comments if own.created), key=lambda own: own[0])
    began = {own.pull: created for created, own in reversed(dated)}
    project = (test.repository or "").lower()
    starts = sorted(began[own.pull] for _, own in dated if project in ("", own.repository))
    if not starts:
        whose = f" of {project}; correct `review.test.repository`" if project else ""
        raise UserError(
            f"the evaluation splits by time, and the corpus has no dated comment{whose}"
        )
    cutoff = starts[-math.ceil(round(test.share * len(starts), 9))]
    if test.since:
        cutoff = datetime.combine(test.since, time(), UTC)
    parts = defaultdict[str, list[Comment]](list)
    for own in comments:
        if not own.created:
            parts["undated"].append(own)
        elif own.created < cutoff:
            parts[INDEXED].append(own)
        elif project not in ("", own.repository):
            parts["later_in_another_project"].append(own)
        else:
            parts[TESTED if began[own.pull] >= cutoff else "pull_request_began_before"].append(own)
    for part, side in ((INDEXED, "before"), (TESTED, "after")):
        if not parts[part]:
            raise UserError(
                f"no pull request's comments come {side} {cutoff}; change `review.test`"
            )
    later = {(own.id,): own for own in parts[TESTED]}
    drawn = [later[unit] for unit in draw_order(list(later), seed)]
    parts[TESTED], parts["not_drawn"] = drawn[: test.size], drawn[test.size or len(drawn) :]
    return {name: own for name, own in parts.items() if own}


def part_rows(parts: Mapping[str, list[Comment]]) -> Iterator[Row]:
    for name, comments in parts.items():
        dates = [own.created for own in comments if own.created]
        span = {"first": min(dates), "last": max(dates)} if dates else {}
        yield {"part": name, "comments": len(comments)} | span


def case_of(comment: Comment, index: CommentIndex, router: Classifier | None, k: int) -> Row:
    """Return a test comment's row, with its routed category and its k nearest past reviews."""
    context = context_of(comment, index, router, k)
    return comment.row | {
        "routed": context.category,
        "routed_subcategory": context.subcategory,
        "neighbours": [own.row | {"similarity": near} for own, near in context.neighbours],
    }
