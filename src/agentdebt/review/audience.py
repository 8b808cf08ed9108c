"""Deciding which past reviews may be quoted in the review of a change. When in doubt, none may."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache
from typing import NamedTuple, Self, TypeVar

from agentdebt.core.io.github_api import GitHubApi
from agentdebt.core.io.http import RefusedError
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.review.comment import Comment, tidy
from agentdebt.review.config import CorpusFile, CorpusKeys, CorpusRepository
from agentdebt.review.files import read_comments

Found = TypeVar("Found")

# If GitHub lacks so many of a repository's comments, its name has likely passed to another.
_MOST_MISSES = 10
_MOST_NAMED = 5


class Sharing(NamedTuple):
    """Which of the corpus the study file now marks as `shared`, even if the corpus is older."""

    is_shared: dict[tuple[str, str], bool]  # of each comment in a file, by its id and digest
    shared_repositories: set[str]

    @classmethod
    def of(cls, settings: CorpusKeys) -> Self:
        files = [own for own in settings.corpus if isinstance(own, CorpusFile)]
        is_shared = {
            (comment.id, comment.digest): source.shared
            for source in sorted(files, key=lambda own: own.shared)
            for file in source.files
            for comment in read_comments(file, source)
            if isinstance(comment, Comment)
        }
        named = (own for own in settings.corpus if isinstance(own, CorpusRepository))
        return cls(is_shared, {own.github.lower() for own in named if own.shared})


class Destination(NamedTuple):
    """The place where a review will be shown."""

    repositories: Collection[str]  # the change's own, under each name that it has
    is_posted: bool = True
    is_local: bool = False  # The change is on no forge, and its reader holds the corpus's files.


class Audience:
    """The rules on quoting in one review. Each asks GitHub anew: a repository may turn private."""

    def __init__(self, destination: Destination, declared: Sharing, github: GitHubApi) -> None:
        self._to, self._declared, self._github = destination, declared, github
        self._is_open, self._texts = cache(self._ask_is_open), cache(self._ask_texts)
        self._misses = defaultdict[str, set[str]](set)
        self._withheld: set[str] = set()
        self._failure: UserError | None = None

    def may_consider(self, comment: Comment) -> bool:
        """Return whether the comment's origin allows quoting it. A repository is asked once."""
        name, verdict = comment.repository, self._without_asking(comment)
        if verdict is None:
            is_own = name in self._to.repositories
            verdict = len(self._misses[name]) < _MOST_MISSES and (is_own or self._is_open(name))
        if not verdict:
            self._withheld.add(name)
        return verdict

    def may_quote(self, comment: Comment) -> bool:
        """Return whether `may_consider` holds, and GitHub still shows the comment if it must.

        A name may pass to another repository, and a comment may have been deleted or edited before
        its repository was made public.
        """
        if not self.may_consider(comment):
            return False
        if self._without_asking(comment):
            return True
        shown = self._texts(comment.repository, comment.pull_request)
        if not (is_shown := (comment.path, comment.hunk, comment.text) in shown):
            self._misses[comment.repository].add(comment.id)
        return is_shown

    @property
    def advice(self) -> str:
        """Advice for whoever runs the reviewer. It names repositories, so no review shows it."""
        said = [f"GitHub could not say what is public: {self._failure}."] if self._failure else []
        if names := sorted(self._withheld):
            listed = ", ".join(names[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)
            said.append(
                f"Past reviews of {listed} were left out, since they are neither this "
                "repository's nor known to be public; `shared: true` on a source would allow them."
            )
        return " ".join(said)

    def _without_asking(self, comment: Comment) -> bool | None:
        """Return whether the comment may be quoted, or None if only GitHub can tell.

        That is never so for a comment from a file.
        """
        is_own = comment.repository in self._to.repositories
        if comment.repository in self._declared.shared_repositories:
            return True
        if (is_shared := self._declared.is_shared.get((comment.id, comment.digest))) is not None:
            return is_shared or is_own or self._to.is_local
        return True if is_own and not self._to.is_posted else None

    def _ask_is_open(self, repository: str) -> bool:
        """Ask whether a repository is public, or is the destination under a former name."""
        found = self._ask(self._github.record, repository) or {}
        # An enterprise's `internal` ones are not public. Older servers give no `visibility`.
        is_public = found.get("private") is False and found.get("visibility", "public") == "public"
        return is_public or found.get("full_name", "").lower() in self._to.repositories

    def _ask_texts(self, repository: str, number: int) -> set[tuple[str, str, str]]:
        items = self._ask(self._github.every, f"{repository}/pulls/{number}/comments") or []
        return {(own["path"], tidy(own["diff_hunk"]), tidy(own["body"])) for own in items}

    def _ask(self, request: Callable[[str], Found], place: str) -> Found | None:
        """Return GitHub's answer, or None. For what the token may not see, it gives status 404."""
        try:
            return None if self._failure else request(f"{self._github.address}/repos/{place}")
        except RefusedError:
            return None
        except UserError as error:  # Each further request would wait as long.
            self._failure = error
            return None
