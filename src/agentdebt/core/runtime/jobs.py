"""What surrounds every rule's script: its progress, and the cause of its failure."""

import errno
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from agentdebt.core.runtime import progress, user_messages

_NO_ROOM = errno.ENOSPC, errno.EDQUOT


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """`snakemake` is the script's own."""
    name = " ".join([snakemake.rule, *snakemake.wildcards])
    with progress.reported(name), explained(name):
        yield
    gc.freeze()  # Or Python, as it ends, would search all that is left for garbage several times.


@contextmanager
def explained(name: str) -> Iterator[None]:
    """A failure's cause is shown when the run ends, even if the job's own output is in a log."""
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if message := _known_cause(error, name):
            user_messages.fail(message)
            sys.exit(1)
        user_messages.fail(
            f"{name} met {type(error).__name__}: {error}; its output has the details"
        )
        raise


def _known_cause(error: Exception, name: str) -> str | None:
    if isinstance(error, user_messages.UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"{name} ran out of memory; run with fewer `--cores`, or on a larger machine"
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return "the disk is full, here or in TMPDIR; make room and run again. Nothing is lost"
    return None
