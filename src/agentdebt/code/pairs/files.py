"""Classifying a changed file as a test, documentation, configuration or source."""

import re
from pathlib import PurePosixPath

from agentdebt.code.diffs.masking import COMMENT, Language, language_of, mask

TEST, DOCUMENTATION, CONFIGURATION, SOURCE = "test", "documentation", "configuration", "source"
NO_CODE = "no_code"  # source whose code stays as it was

_KINDS = {
    TEST: r"""(?:^|/)(?:(?i:tests?|__tests__|spec|e2e|cypress)/|test_[^/]*\.py$|tests?\.[jt]sx?$)
        | (?:_test\.(?:py|go|rb)|\.(?:test|spec)\.[jt]sx?|Test\.java|_spec\.rb|\.feature)$""",
    DOCUMENTATION: r"""(?i:(?:^|/)(?:docs?/|(?:readme|changelog|licen[cs]e)$)
        | (?<!requirements)\.(?:mdx?|rst|txt)$)""",
    CONFIGURATION: r"""(?:^|/)(?:\.github/|\.[^/]*$|Dockerfile[^/]*$|(?:Makefile|Gemfile|pom\.xml
        | requirements\.txt|(?:package|package-lock|composer|tsconfig)\.json|go\.(?:mod|sum))$)
        | \.(?:ya?ml|toml|ini|cfg|lock|gradle)$""",
}
_PATTERNS = {kind: re.compile(pattern, re.VERBOSE) for kind, pattern in _KINDS.items()}
_LEVELS = {
    "system": {"e2e", "system", "cypress", "playwright", "feature"},
    "integration": {"integration", "contract"},
}
_WORD = re.compile(r"[eE]2[eE]|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_AFFIX = re.compile(r"^test_|^Test(?=[A-Z])|(?:[._](?:test|spec)|Tests?)$")
# These languages are near enough to the known ones for telling comments from code.
_LIKE: dict[str, Language] = {
    **dict.fromkeys((".rs", ".c", ".h", ".cc", ".cpp", ".cs", ".kt", ".scala", ".swift"), "java"),
    **dict.fromkeys((".rb", ".sh"), "python"),
    ".go": "javascript",
}


def kind_of(path: str) -> str:
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(path)), SOURCE)


def level_of(test: str) -> str:
    """Return a test's level: `system`, `integration` or `unit`.

    `FileSystemTest` and `feature_test` are unit tests, in spite of their names.
    """
    path = PurePosixPath(test)
    names = {part.lower() for part in (*path.parent.parts, path.suffix[1:])} - {"feature"}
    words = {word.lower() for word in _WORD.findall(test)} - {"system", "feature"}
    words |= names | {path.suffix[1:]}
    return next((level for level, own in _LEVELS.items() if own & words), "unit")


def stem_of(path: str) -> str:
    """Return the part of a file's name that a test shares with its subject."""
    return _AFFIX.sub("", PurePosixPath(path).stem).lower()


def language_like(path: str) -> Language | None:
    """Return the file's language, or a known one that has the same syntax for comments."""
    return language_of(path) or _LIKE.get(PurePosixPath(path).suffix)


def changes_code(path: str, before: str, after: str, from_top: bool = True) -> bool:
    """Return whether two texts differ in more than comments, docstrings and blank lines.

    In a language whose comments are unknown, only blank lines and trailing spaces are ignored.
    """
    language = language_like(path)
    return _code(before, language, from_top) != _code(after, language, from_top)


def _code(text: str, language: Language | None, from_top: bool) -> list[str]:
    if language:
        comments = re.finditer(f"{COMMENT}+", mask(text, language, from_top))
        edges = [0, *(edge for comment in comments for edge in comment.span()), len(text)]
        text = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [line.rstrip() for line in text.split("\n") if line.strip()]
