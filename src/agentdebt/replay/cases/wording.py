"""The plain words and figures in which the pages of cases give what the tables hold."""

from agentdebt.code.analyzers.comparison import NO_SOURCES, UNDEFINED
from agentdebt.code.refusal import BROKEN, NEW_AND_UNPARSABLE, UNPARSABLE_IN_BASE
from agentdebt.code.unread import TOO_DEEP, UNPARSABLE, UNSUPPORTED
from agentdebt.core.git.limits import TOO_LARGE
from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import HUMAN

# A word or two for a list, and what a sentence says of the patch.
STATUSES = {
    "applied": ("applies", "applies, and changes production or test code"),
    "empty": ("changes no code", "changes no production or test code"),
    "broken": ("syntax error", "leaves a file with a syntax error"),
    "unappliable": ("does not apply", "does not apply to the code before the fix"),
    "missing": ("no patch", "is missing"),
}
VERDICTS = {
    "passes": ("passes", "it passes the tests that the human's fix turns from failing to passing"),
    "regresses": ("regresses", "it passes the fix's tests, and breaks others that the fix passes"),
    "fails": ("fails", "it does not pass the fix's tests"),
    "does_not_compile": ("does not compile", "its production code does not compile"),
    "compiles": ("compiles", "it compiles, and no test decides whether it works"),
    "unknown": ("not judged", "it could not be judged, which is no failure"),
}

_FAULTS = {
    UNPARSABLE: "has a syntax error",
    TOO_LARGE: "is too large to read",
    TOO_DEEP: "is nested too deeply to read",
    UNSUPPORTED: "uses syntax that cannot be read",
}
_UNMEASURED = {status: f"it {said}" for status, (_, said) in STATUSES.items()} | {
    UNDEFINED: "the code has nothing of which to take that measure",
    NO_SOURCES: "there is no source file to measure",
}


def patch_of(author: str) -> str:
    return "the human's patch" if author == HUMAN else "the model's patch"


def why_unmeasured(missing: str) -> str:
    """Put a patch's reason for a missing metric into words. A tool's own message stays as it is."""
    cause, _, file = missing.partition(" (")
    if cause in _FAULTS and file:
        return f"{file.removesuffix(')')} {_FAULTS[cause]}"
    return _UNMEASURED.get(missing, missing)


def fault_of(author: str, file: Row) -> str:
    """Say what is wrong with a row of the table `unparsable`, and whose doing that is."""
    patch, path, fault = patch_of(author), file["path"], _FAULTS[file["detail"]]
    line = f" at line {file['line']}" if file["line"] else ""
    return {
        BROKEN: f"{patch} breaks {path}, with a syntax error{line}",
        NEW_AND_UNPARSABLE: f"{patch} adds {path}, which {fault}{line}",
        UNPARSABLE_IN_BASE: f"{patch} changes {path}, which {fault} even before the patch",
    }.get(file["reason"], f"after {patch}, {path} {fault}")
