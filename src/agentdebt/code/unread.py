"""What follows from a changed file that cannot be read: its change is unknown, never zero."""

from collections.abc import Collection, Iterable, Mapping

from agentdebt.core.git.limits import TOO_LARGE

FILE_NOT_READ = "file_not_read"
# Why a file is not read: it has a syntax error; or it has none, but nests too deeply for the
# parser, or uses syntax that the parser lacks.
UNPARSABLE, TOO_DEEP, UNSUPPORTED = "unparsable", "too_deep", "unsupported"
CAUSES = UNPARSABLE, TOO_LARGE, TOO_DEEP, UNSUPPORTED

Unread = Iterable[Mapping[str, str]]  # the column `unread` of a patch


def why_unknown(unread: Unread | None, roles: Collection[str]) -> str | None:
    """Returns the cause and the file, if such a file has one of these roles."""
    own = (file for file in (() if unread is None else unread) if file["role"] in roles)
    return next((f"{file['cause']} ({file['path']})" for file in own), None)
