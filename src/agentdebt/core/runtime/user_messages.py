"""Messages for the user: raised or left by jobs, shown once when the run ends."""

import errno
import hashlib
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from agentdebt.core.runtime import job_log

# Messages are files, because a job may run on another node, and many may meet one problem.
INBOX = Path(".snakemake/notices")

_NO_ROOM = errno.ENOSPC, errno.EDQUOT


class UserError(Exception):
    """A problem that the user can mend. The message names the place and the remedy."""


@contextmanager
def exit_on_user_error(status: int = 1) -> Iterator[None]:
    """Exit with a failure's known cause. It is for code that runs at the user's terminal."""
    try:
        yield
    except Exception as error:
        if not (cause := known_cause(error)):
            raise
        print(f"error: {cause}", file=sys.stderr)
        sys.exit(status)


def known_cause(error: Exception, job: str | None = None) -> str | None:
    """Return the message for a failure of a job or a command, if the user can mend it."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        fewer = "with fewer `--cores`, or " if job else ""
        return f"{job or 'the command'} ran out of memory; run {fewer}on a larger machine"
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return (
            "the disk is full, here, in TMPDIR or in your cache folder; make room and run again. "
            "Nothing is lost"
        )
    return None


def fail(cause: UserError | str) -> None:
    """Report why a job fails."""
    _leave(f"error: {cause}")


def warn(message: str) -> None:
    """Report something that was recorded and set aside."""
    _leave(f"warning: {message}")


def warn_of(cases: Sequence[str]) -> None:
    """Warn of many cases of a kind at once: the first in full, and the rest by their number."""
    if cases:
        rest = f" ({len(cases) - 1} more in results/tables/dropped.csv)" if cases[1:] else ""
        warn(cases[0] + rest)


def deliver(succeeded: bool = False) -> None:
    """Print the messages, errors last, and forget them. After a success, errors were retried."""
    messages = (path.read_text(encoding="utf-8") for path in INBOX.glob("*"))
    for message in sorted(messages, reverse=True):
        if message and not (succeeded and message.startswith("error")):
            print(message, file=sys.stderr)
    discard()


def discard() -> None:
    shutil.rmtree(INBOX, ignore_errors=True)


def _leave(message: str) -> None:
    job_log.note(message)
    content = message.encode(errors="backslashreplace")
    try:
        INBOX.mkdir(parents=True, exist_ok=True)
        (INBOX / hashlib.sha256(content).hexdigest()).write_bytes(content)
    except OSError:  # The disk may be what is wrong.
        print(message, file=sys.stderr)
