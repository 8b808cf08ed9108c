"""A proposed change and the evidence in it, read from a repository or from a forge's patches."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple, Self

from agentdebt.code.pairs.files import (
    NO_CODE,
    SOURCE,
    TEST,
    changes_code,
    kind_of,
    language_like,
    level_of,
    stem_of,
)
from agentdebt.core.git.store import File, Store
from agentdebt.core.llm.truncation import length_limit

_LINK = re.compile(
    r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+"
    r"(?:(?:[\w.-]{1,100}/[\w.-]{1,100})?#|https://\S{1,200}/issues/)\d+"
)
# These would tell a judge or a rater the cohort.
_SIGNATURE = re.compile(
    r"""^[^\w\n]{0,20}(?:(?:co-authored-by|signed-off-by|claude-session|agent-logs-url):
        | generated\ with | link\ to\ devin\ run
        | merge\ (?:pull\ request|branch|remote-tracking)).*
    | ^.*(?:devin\.ai | claude\.(?:ai|com)/c | chatgpt\.com/codex
        | cursor\.com/(?:agent|background)).*""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# So many files have these names that only the folder tells them apart.
_COMMON = {"__init__", "index", "mod", "main", "setup", "lib", "conftest"}
_MOST_TEXT = 20_000  # characters of a description, and of all commit messages


class ClassifiedFile(NamedTuple):
    path: str
    kind: str
    hunks: str = ""


@dataclass(frozen=True)
class Proposal:
    """A pull request or a range of commits, with all that the pairs are decided on."""

    title: str
    description: str
    commits: str
    files: Sequence[ClassifiedFile]
    linked_issue: str | None  # the words that link one, such as `fixes #12`
    approved: bool | None = None  # by a person; None where there are no reviews to read
    ci: str | None = None  # `pass`, `fail`, `pending` or `none`; None if it is not known
    older_test: str | None = None  # an unchanged test that is named after a changed file
    truncated: bool = False

    @classmethod
    def of(
        cls, title: str, body: str, messages: Iterable[str], files: Sequence[ClassifiedFile]
    ) -> Self:
        """Build one from its texts, without the signatures that would tell who wrote it."""
        texts = title, body, "\n\n".join(dict.fromkeys(own.strip() for own in messages))
        link = _LINK.search("\n".join(texts))
        title, body, commits = (_SIGNATURE.sub("", text).strip() for text in texts)
        return cls(title, body, commits, files, link[0] if link else None)

    def paths(self, *kinds: str) -> list[str]:
        return [file.path for file in self.files if file.kind in kinds]

    def test_at(self, level: str) -> str | None:
        """Return the path of the first changed test of this level, if there is one."""
        return next((path for path in self.paths(TEST) if level_of(path) == level), None)

    def cut(self, characters: int) -> Self:
        """Return it with at most so many characters of diff, and with its texts shortened.

        The longest files are cut to one length, so that a lock file crowds out no other.
        """
        room = length_limit((len(file.hunks) for file in self.files), characters)
        short = replace(
            self,
            description=self.description[:_MOST_TEXT],
            commits=self.commits[:_MOST_TEXT],
            files=[file._replace(hunks=file.hunks[:room]) for file in self.files],
        )
        return replace(short, truncated=short != replace(self, files=list(self.files)))


def files_between(store: Store, old: str, new: str) -> list[ClassifiedFile]:
    """Classify the files that differ between two trees."""
    blobs = {
        (after or before or File("", "")).path: (before, after)
        for before, after in store.changes(old, new)
    }
    files = []
    for diff in store.file_diffs(old, new):
        hunks, kind = "\n".join(line.text for line in diff.lines), kind_of(diff.path)
        # Neither a picture nor a very large source file has hunks.
        is_text = hunks or language_like(diff.path)
        if kind == SOURCE and not (
            is_text and code_differs(store, *blobs.get(diff.path, (None, None)))
        ):
            kind = NO_CODE
        files.append(ClassifiedFile(diff.path, _unless_only_removed(kind, hunks), hunks))
    return files


def file_of_patch(path: str, hunks: str) -> ClassifiedFile:
    """Classify a file by its path and its hunks alone."""
    kind = kind_of(path)
    if kind == SOURCE and not any(
        changes_code(path, _side(hunk, "+"), _side(hunk, "-"), from_top=False)
        for hunk in re.split(r"(?m)^@@.*", hunks)
    ):
        kind = NO_CODE
    return ClassifiedFile(path, _unless_only_removed(kind, hunks), hunks)


def code_differs(store: Store, before: File | None, after: File | None) -> bool:
    """Return whether a file's code changed, apart from comments and blank lines.

    Both sides are None for a link or a submodule.
    """
    if not (file := after or before):
        return False
    blobs = [side.blob if side else None for side in (before, after)]
    if any(map(store.is_too_large, filter(None, blobs))):
        return blobs[0] != blobs[1]
    old, new = (store.read(blob) if blob else b"" for blob in blobs)
    return changes_code(file.path, old.decode("latin-1"), new.decode("latin-1"))


def test_of(sources: Iterable[str], tests: Iterable[str]) -> str | None:
    """Return the first of the tests that is named after one of the sources."""
    names = set(map(_name, sources))
    return next((test for test in tests if _name(test) in names), None)


def _name(path: str) -> str:
    stem = stem_of(path)
    return f"{PurePosixPath(path).parent.name}/{stem}" if stem in _COMMON else stem


def _unless_only_removed(kind: str, hunks: str) -> str:
    """Return the kind, or `NO_CODE` for a test that gains no line and so checks nothing new."""
    return NO_CODE if kind == TEST and "\n+" not in hunks else kind


def _side(hunk: str, without: str) -> str:
    """Return one side of a hunk, by dropping the lines with the sign `without`."""
    return "\n".join(line[1:] for line in hunk.split("\n") if not line.startswith((without, "\\")))
