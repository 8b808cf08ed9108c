"""Checking the retrieved reviews for leaks by their content, without trusting the split."""

from collections.abc import Callable, Sequence

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.tables.table import Row
from agentdebt.review.comment import Comment, plain

# Each check takes a test comment and one that was retrieved for it.
_CHECKS: dict[str, Callable[[Comment, Comment], bool]] = {
    "same_id": lambda one, other: one.id == other.id,
    "same_sha256": lambda one, other: one.digest == other.digest,
    "same_pull_request": lambda one, other: one.pull == other.pull,
    "not_earlier": lambda one, other: (
        not (one.created and other.created and other.created < one.created)
    ),
    "same_hunk": lambda one, other: one.hunk.split() == other.hunk.split(),
    "same_words": lambda one, other: plain(one.text) == plain(other.text),
}
# A change may be proposed twice, and a reviewer may repeat a phrase.
_ALLOWED = "same_hunk", "same_words"


def audit(cases: Sequence[Row]) -> list[Row]:
    """Count what test comments share with their retrieved reviews, and raise on a leak."""
    pairs = [(Comment.of(case), Comment.of(own)) for case in cases for own in case["neighbours"]]
    rows = []
    for name, shares in _CHECKS.items():
        found = [pair for pair in pairs if shares(*pair)]
        if found and name not in _ALLOWED:
            raise UserError(
                f"the evaluation would leak ({name}): {found[0][1].id} was retrieved for "
                f"{found[0][0].id}. No model was asked; please report this"
            )
        rows.append(
            {"check": name, "pairs": len(pairs), "found": len(found), "allowed": name in _ALLOWED}
        )
    return rows
