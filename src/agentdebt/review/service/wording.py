"""Formatting a review for GitHub, so that what models and past reviewers wrote stays plain text."""

import re
from html import escape
from typing import Any

from agentdebt.review.comment import OWN_MARK
from agentdebt.review.index import Neighbour
from agentdebt.review.reviewer import Review, ReviewComment

# In characters. Escaped, and with the most past reviews, it stays below GitHub's 65,536.
_LONGEST_COMMENT = 2000
# What GitHub would turn into a notification, or a reference in another repository.
_ACTIVE = re.compile(r"(?<=@)(?=\w)|(?<=#)(?=\d)|(?<=GH-)(?=\d)|(?<=:)(?=//)", re.IGNORECASE)


def payload(review: Review, mark: str, unread: int = 0) -> dict[str, Any]:
    """Return the body of the request that posts a review.

    `unread` counts the changed files for which GitHub gave no diff.
    """
    comments = [
        {"path": own.path, "line": own.line, "side": "RIGHT", "body": _comment(own)}
        for own in review.findings
        if not own.failure
    ]
    summary = review.summary + f" Files too large to read: {unread}." * bool(unread)
    body = f"An automatic review, which may be wrong. {summary}\n\n{OWN_MARK} {mark} -->"
    return {"event": "COMMENT", "body": body, "comments": comments}


def _comment(finding: ReviewComment) -> str:
    """Format a comment as one block of HTML, within which GitHub reads no Markdown."""
    past = f"<ul>{''.join(map(_quote, finding.past))}</ul>"
    if finding.comment is None:
        guess = f" (perhaps {finding.category})" if finding.category else ""
        return f"<p>Past reviews of like changes{guess}:</p>{past}\n\n{OWN_MARK} -->"
    said = f"<p><b>{finding.category}</b>: {_text(finding.comment[:_LONGEST_COMMENT])}</p>"
    if not finding.past:
        return f"{said}<sub>By {_text(finding.model or '')}</sub>\n\n{OWN_MARK} -->"
    behind = f"<summary>By {_text(finding.model or '')}, from these past reviews</summary>"
    return f"{said}<details>{behind}{past}</details>\n\n{OWN_MARK} -->"


def _quote(past: Neighbour) -> str:
    return f"<li>{_text(past.comment.excerpt)} <sub>{_text(past.comment.pull)}</sub></li>"


def _text(words: str) -> str:
    """Escape a text for HTML, and disarm its mentions, references and links."""
    safe = escape(_ACTIVE.sub("\N{ZERO WIDTH SPACE}", words), quote=False)
    return "<br>".join(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", safe).splitlines())
