"""A clock that stands still while this process, or the machine, is suspended.

No signal tells of SIGSTOP, a frozen cgroup or a laptop's sleep. So a thread looks at the time ten
times a second, and a gap between two looks is time in which the process did not run.
"""

import asyncio
import functools
import os
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_TICK = 0.1  # seconds
_LONGEST_COUNTED = 0.5
# A busy machine has shorter gaps too, and they break neither a connection nor an agent.
_SUSPENSION = 2.0


class _Clock:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last = time.monotonic(), time.time()
        self.awake, self.suspensions = 0.0, 0
        threading.Thread(target=self._run, daemon=True).start()

    def look(self) -> "_Clock":
        """Read the time. Each caller does so, since it may wake up before the thread does."""
        with self._lock:
            now = time.monotonic(), time.time()
            steady, by_the_wall = (new - old for new, old in zip(now, self._last, strict=True))
            self._last = now
            self.awake += steady if steady <= _LONGEST_COUNTED else _TICK
            # Only the wall clock shows that a machine has slept.
            self.suspensions += max(steady, by_the_wall) > _SUSPENSION
        return self

    def _run(self) -> None:
        pause = threading.Event()
        while not pause.wait(_TICK):
            self.look()


_clock = functools.cache(_Clock)
os.register_at_fork(after_in_child=_clock.cache_clear)  # The thread stays with the parent.


def awake() -> float:
    """Return the seconds for which this process has run, from an arbitrary start."""
    return _clock().look().awake


def suspensions() -> int:
    """Return how often this process has been suspended, from an arbitrary start."""
    return _clock().look().suspensions


@asynccontextmanager
async def timeout(seconds: float | None) -> AsyncIterator[None]:
    """Do as `asyncio.timeout` does, by this clock."""
    if seconds is None:
        yield
        return
    loop, deadline = asyncio.get_running_loop(), awake() + seconds
    timer: asyncio.TimerHandle

    def expire_if_due() -> None:
        nonlocal timer
        if (left := deadline - awake()) > 0:
            timer = loop.call_later(left, expire_if_due)
        else:
            limit.reschedule(loop.time())

    async with asyncio.timeout(None) as limit:
        timer = loop.call_later(seconds, expire_if_due)
        try:
            yield
        finally:
            timer.cancel()
