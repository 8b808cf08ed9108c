"""What a check comes to."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple, ParamSpec

from agentdebt.core.runtime.user_messages import UserError

Arguments = ParamSpec("Arguments")


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"
    SKIPPED = "skipped"  # since another has failed


class Diagnosis(NamedTuple):
    subject: str
    health: Health
    message: str


class NonFatalError(UserError):
    """A run can go ahead, but its user should know."""


def check(
    subject: str, look: Callable[Arguments, str], *given: Arguments.args, **named: Arguments.kwargs
) -> Diagnosis:
    """`look` says what it found, or raises what is wrong."""
    try:
        return Diagnosis(subject, Health.OK, look(*given, **named))
    except NonFatalError as doubt:
        return Diagnosis(subject, Health.WARNING, str(doubt))
    except (UserError, OSError) as error:
        return Diagnosis(subject, Health.FAILED, str(error))
