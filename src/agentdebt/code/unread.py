"""Changed files that cannot be read. What a patch changes there is unknown, never zero."""

from collections.abc import Collection, Iterable, Mapping

from agentdebt.core.git.limits import TOO_LARGE

FILE_NOT_READ = "file_not_read"
# Why a file is not read: it has a syntax error; or it has none, but nests too deeply for the
# parser, or uses syntax that the parser lacks.
UNPARSABLE, TOO_DEEP, UNSUPPORTED = "unparsable", "too_deep", "unsupported"
CAUSES = UNPARSABLE, TOO_LARGE, TOO_DEEP, UNSUPPORTED

Unread = Iterable[Mapping[str, str]]  # the column `unread` of a patch


def why_unknown(unread: Unread | None, roles: Collection[str]) -> str | None:
    """Return the cause and path of the first unread file with one of these roles, or None."""
    own = (file for file in (() if unread is None else unread) if file["role"] in roles)
    return next((f"{file['cause']} ({file['path']})" for file in own), None)
