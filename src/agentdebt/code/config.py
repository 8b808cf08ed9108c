"""The keys that say which of a repository's files are source, and in which role."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import BeforeValidator

from agentdebt.core.config.section import Section

LanguageName = Annotated[
    Literal["java", "python"], BeforeValidator(lambda given: str(given).strip().lower())
]


class RoleGlobs(Section):
    """Globs that override [the rule for roles](../method/replay.md#roles-and-scopes), in this
    order. `*` also matches `/`."""

    ignore: list[str] = []
    """Files to leave out, as if they were not source."""
    scratch: list[str] = []
    """Files to count as an agent's throw-away files."""
    test: list[str] = []
    """Files to count as tests."""
    production: list[str] = []
    """Files to count as production code."""

    def override(self, path: str, default: str | None) -> str | None:
        """Return the role of the first list with a glob that matches the path, or the default."""
        for role, globs in vars(self).items():
            if any(fnmatchcase(path, glob) for glob in globs):
                return None if role == "ignore" else role
        return default
