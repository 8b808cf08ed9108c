"""Issues that their tracker shows only to some people.

They are counted, but their text goes no further than the reader. Masking it in an archive would be
too late: a model is sent the text, and its patch may repeat it.
"""

from collections.abc import Collection

from agentdebt.core.tables.table import Row

RESTRICTED = (
    "the issue has a security level; if its text may be sent to models and published, name that "
    "level under `security_levels` in the study file"
)

_TEXT = ("title", "description", "edits", "patch", "test_patch", "fail_to_pass")


def hide_if_restricted(issue: Row, level: str | None, permitted: Collection[str]) -> Row:
    """Return the issue, without its text if its security level is not permitted."""
    if level is None or level.casefold() in {"public", *map(str.casefold, permitted)}:
        return issue
    return issue | dict.fromkeys(_TEXT) | {"problem": RESTRICTED}
