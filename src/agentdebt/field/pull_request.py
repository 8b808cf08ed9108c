"""A pull request, as far as its sources know it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple


class Authored(NamedTuple):
    """The author and the message of one of a pull request's commits."""

    author: str  # a login, or `Name <address>`, or both
    message: str


class SubmittedReview(NamedTuple):
    by_human: bool
    state: str
    submitted: datetime | None


class FilePatch(NamedTuple):
    """One changed file, as GitHub or AIDev lists it."""

    path: str
    additions: int
    deletions: int
    patch: str | None  # its hunks; None if the source leaves them out


@dataclass(frozen=True)
class PullRequest:
    number: int | None
    title: str = ""
    body: str = ""
    user: str | None = None
    branch: str | None = None
    labels: Sequence[str] = ()
    listed_as: str | None = None  # AIDev's name for the agent, or `human`
    created: datetime | None = None
    merged: datetime | None = None
    merge_commit: str | None = None
    commits: Sequence[Authored] = ()  # oldest first
    # Each of these is a list, or the reason that there is none.
    reviews: Sequence[SubmittedReview] | str = "no_review_data"
    files: Sequence[FilePatch] | str = "no_diff"
    files_from: str | None = None
    ci: str | None = None  # of its head: `pass`, `fail`, `pending` or `none`
    is_bundle: bool = False  # whether it merges other pull requests
    more_reviews: bool = False  # whether the source may have cut the list short
