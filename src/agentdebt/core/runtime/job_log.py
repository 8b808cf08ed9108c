"""The log of the running job: its start, progress, messages and end, each with its time."""

import time
from contextlib import suppress
from pathlib import Path

files: list[Path] = []  # It is empty outside a job.


def note(text: str) -> None:
    """Add to the log. A log that cannot be written, as on a full disk, fails no job."""
    for file in files:
        # Without a buffer, there is no lock that a forked child might inherit.
        with suppress(OSError), file.open("ab", buffering=0) as log:
            log.write(f"{time.strftime('%F %X')} {text}\n".encode(errors="backslashreplace"))
