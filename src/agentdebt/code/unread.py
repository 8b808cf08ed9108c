"""Changed files that cannot be read. What a patch changes there is unknown, never zero."""

import re
from collections.abc import Collection, Iterable, Mapping

from agentdebt.core.git.limits import LARGEST_SOURCE, MB, TOO_LARGE

FILE_NOT_READ = "file_not_read"
# Why a file is not read: it has a syntax error; or it has none, but nests too deeply for the
# parser, or uses syntax that the parser lacks.
UNPARSABLE, TOO_DEEP, UNSUPPORTED = "unparsable", "too_deep", "unsupported"
CAUSES = UNPARSABLE, TOO_LARGE, TOO_DEEP, UNSUPPORTED
_WORDS = {
    UNPARSABLE: "has a syntax error, or had one at the base",
    TOO_LARGE: f"is over {LARGEST_SOURCE // MB} MB",
    TOO_DEEP: "nests too deeply for the parser",
    UNSUPPORTED: "uses syntax that the parser lacks",
}

Unread = Iterable[Mapping[str, str]]  # the column `unread` of a patch


def why_unknown(unread: Unread | None, roles: Collection[str]) -> str | None:
    """Return the cause and path of the first unread file with one of these roles, or None."""
    own = (file for file in (() if unread is None else unread) if file["role"] in roles)
    return next((f"{file['cause']} ({file['path']})" for file in own), None)


def in_words(missing: str | None) -> str | None:
    """Return a clause for a reason such as `too_large (A.java)`, or None if it names no file."""
    if not (found := re.fullmatch(r"(.+?) \((.+)\)", missing or "", re.DOTALL)):
        return None
    cause, path = found.groups()
    return f"it changes {path}, which {_WORDS.get(cause, f'could not be analysed ({cause})')}"
