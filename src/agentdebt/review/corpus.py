"""Gathering the comments of all sources, each once."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.tables.table import Row
from agentdebt.review.comment import Comment
from agentdebt.review.config import CorpusFile, CorpusKeys
from agentdebt.review.files import read_comments
from agentdebt.review.github_threads import GitHubThreads
from agentdebt.review.tables import GIVEN, KEPT
from agentdebt.review.threads import from_threads

LARGEST_COMMENT = 1_000_000  # characters, with its hunk

_NEVER = datetime.max.replace(tzinfo=UTC)


def gather(settings: CorpusKeys, ledger: Path) -> tuple[list[Comment], list[Row]]:
    """Return the corpus, and rows that count each source's kept and dropped comments by reason."""
    fates, usable = Counter[tuple[str, str]](), []
    for source, found in _all(settings, ledger):
        if isinstance(found, Comment) and not defect(found):
            usable.append((source, found))
        else:
            fates[source, found if isinstance(found, str) else str(defect(found))] += 1
    kept, seen = [], set[str]()
    for source, comment in sorted(usable, key=lambda own: _precedence(own[1])):
        is_new = seen.isdisjoint(marks := (comment.id, comment.digest))
        seen.update(marks)
        fates[source, KEPT if is_new else "duplicate"] += 1
        kept += [comment] * is_new
    if not kept:
        dropped = ", ".join(f"{count} {reason}" for (_, reason), count in fates.items())
        raise UserError(f"`review.corpus` has no usable comment (dropped: {dropped or 'none'})")
    return kept, [{"source": s, "reason": r, "count": count} for (s, r), count in fates.items()]


def defect(comment: Comment) -> str | None:
    """Return why a comment is unusable, or None if it is usable."""
    if not comment.hunk:
        return "no_hunk"
    if not comment.text:
        return "no_text"
    return "too_large" if len(comment.hunk) + len(comment.text) > LARGEST_COMMENT else None


def _precedence(comment: Comment) -> tuple[object, ...]:
    """Return the sort key that decides which of several copies is kept, whatever their order."""
    label = comment.labelled_by != GIVEN, not comment.category
    content = comment.id, -len(comment.text), comment.text, comment.hunk, comment.category or ""
    return *label, comment.created or _NEVER, *content


def _all(settings: CorpusKeys, ledger: Path) -> Iterator[tuple[str, Comment | str]]:
    for source in (own for own in settings.corpus if isinstance(own, CorpusFile)):
        if not source.files:
            raise UserError(f"{source.file} has no JSON, CSV or Parquet file; correct `file`")
        for file in source.files:
            yield from ((file.name, found) for found in read_comments(file, source))
    for name in settings.fetched:
        for threads in GitHubThreads(settings, ledger, name).read():
            yield from ((threads.repository, own) for own in from_threads(threads, settings.since))
