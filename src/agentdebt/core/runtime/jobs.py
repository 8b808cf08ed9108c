"""What surrounds every rule's script: its log, its progress, and the cause of its failure."""

import gc
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agentdebt.core.runtime import job_log, progress, user_messages

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Run a script's body with a log, progress lines and a readable error."""
    name = " ".join([snakemake.rule, *snakemake.wildcards])
    job_log.files[:] = map(Path, snakemake.log)
    job_log.note(f"{name} starts")
    collect_garbage_rarely()
    with progress.reported(name), explained(name):
        yield
    job_log.note(f"{name} is done")
    gc.freeze()  # Or Python, as it ends, would search all that is left for garbage several times.


def collect_garbage_rarely() -> None:
    """Keep Python from searching all that is imported for garbage again and again."""
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Leave a failure's cause for the end of the run, where it is shown once."""
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if message := user_messages.known_cause(error, name):
            user_messages.fail(message)
            sys.exit(1)
        user_messages.fail(f"{name} met {type(error).__name__}: {error}; its log has the details")
        job_log.note(traceback.format_exc())
        raise
