"""The keys that override the role of a source file."""

from agentdebt.core.config.section import Section


class RoleGlobs(Section):
    """Globs that override [the rule for roles](../method/replay.md#roles-and-scopes), in this
    order. `*` also matches `/`."""

    ignore: list[str] = []
    """Files that are no source."""
    scratch: list[str] = []
    """Throw-away files."""
    test: list[str] = []
    """Tests."""
    production: list[str] = []
    """Production code."""
