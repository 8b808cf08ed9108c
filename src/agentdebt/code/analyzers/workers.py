"""Sharing a job's Python work among its threads, each of which is a process."""

import gc
import os
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from typing import Any, TypeVar

from agentdebt.core.runtime.progress import counted
from agentdebt.core.runtime.user_messages import UserError

Result = TypeVar("Result")

_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


def in_parallel(
    function: Callable[..., Result], calls: Sequence[tuple[Any, ...]], processes: int
) -> list[Result]:
    """Call the function with each tuple of arguments, and return the results in order.

    A single call starts no process. Workers are forked, so they need not import anything again.
    """
    call = partial(_call, function)
    if len(calls) < 2:
        return list(map(call, calls))
    if processes < 2:
        return list(map(call, counted(calls, "parts done")))
    # The job's own thread, which reports progress, holds no lock that a worker takes.
    warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
    watched, held = os.pipe()
    count = min(processes, len(calls))
    pool = ProcessPoolExecutor(count, get_context("fork"), _end_with_job, (watched, held))
    try:
        results = list(counted(pool.map(call, calls), "parts done", len(calls)))
        pool.shutdown()
        return results
    except BrokenProcessPool:
        raise UserError(
            "a job's worker was killed, most likely for want of memory; run with fewer `--cores`, "
            "or on a larger machine"
        ) from None
    finally:
        os.close(held)
        os.close(watched)
        pool.shutdown(cancel_futures=True)


def _end_with_job(watched: int, held: int) -> None:
    """End this worker when the job's end of a pipe closes: the job has failed, or was killed."""

    def watch() -> None:
        os.read(watched, 1)
        os._exit(1)

    os.close(held)
    gc.freeze()  # Searching what it inherits for garbage would copy all of that.
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def few_collections() -> Iterator[None]:
    """Collect garbage seldom: facts are millions of small containers with no cycles."""
    usual = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _call(function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    with few_collections():
        return function(*arguments)
