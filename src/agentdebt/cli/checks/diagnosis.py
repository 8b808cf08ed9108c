"""The result of one of `agentdebt doctor`'s checks."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple, ParamSpec

from agentdebt.core.runtime.user_messages import UserError

Arguments = ParamSpec("Arguments")


class Health(StrEnum):
    """How a check ended."""

    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"
    SKIPPED = "skipped"  # because it needs something that failed, or that is not running


class Diagnosis(NamedTuple):
    """What was checked, how the check ended, and a message for the user."""

    subject: str
    health: Health
    message: str


class NonFatalError(UserError):
    """A problem that the user should know of, but that does not stop a run."""


def check(
    subject: str, look: Callable[Arguments, str], *given: Arguments.args, **named: Arguments.kwargs
) -> Diagnosis:
    """Run one check. `look` returns what it found, or raises an error that says what is wrong."""
    try:
        return Diagnosis(subject, Health.OK, look(*given, **named))
    except NonFatalError as doubt:
        return Diagnosis(subject, Health.WARNING, str(doubt))
    except (UserError, OSError) as error:
        return Diagnosis(subject, Health.FAILED, str(error))
