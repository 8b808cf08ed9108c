"""What a check comes to."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple, ParamSpec

from agentdebt.core.runtime.user_messages import UserError

Arguments = ParamSpec("Arguments")


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"
    SKIPPED = "skipped"  # since another has failed


class Finding(NamedTuple):
    subject: str
    verdict: Verdict
    words: str


class DoubtError(UserError):
    """A run can go ahead, but its user should know."""


def check(
    subject: str, look: Callable[Arguments, str], *given: Arguments.args, **named: Arguments.kwargs
) -> Finding:
    """`look` says what it found, or raises what is wrong."""
    try:
        return Finding(subject, Verdict.OK, look(*given, **named))
    except DoubtError as doubt:
        return Finding(subject, Verdict.WARNING, str(doubt))
    except (UserError, OSError) as error:
        return Finding(subject, Verdict.FAILED, str(error))
