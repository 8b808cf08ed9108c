"""Many attempts or chains of one model in one job, several at a time."""

import asyncio
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import NamedTuple

from agentdebt.core.ledger.attempts import AttemptLedger
from agentdebt.core.llm.client import ModelClient
from agentdebt.core.runtime import user_messages
from agentdebt.core.runtime.jobs import explained
from agentdebt.core.runtime.progress import Count, counting
from agentdebt.core.sandbox import keepers
from agentdebt.replay.attempts.attempt import AgentError, attempt_planned
from agentdebt.replay.attempts.config import PinnedAgentModel
from agentdebt.replay.attempts.load import fitting_load
from agentdebt.replay.attempts.probe import require_conversation
from agentdebt.replay.attempts.rehearsal import rehearse
from agentdebt.replay.attempts.server import serving
from agentdebt.replay.attempts.setup import Setup

_TASK_FAILED = 3  # an exit status: this attempt failed, yet others need not
_MOST_IN_A_ROW = 10
_MOST_REHEARSED = 3

# Makes attempts, given the setup that has the server's address.
Work = Callable[[Setup], object]


class Due(NamedTuple):
    """An attempt that a batch is to make."""

    folder: Path  # the project's
    issue: str
    key: str


def attempt_all(setup: Setup, name: str, wanted: Sequence[Due], at_once: int, log: Path) -> None:
    """Make those of the attempts that the ledger lacks, `at_once` at a time.

    Each enters the ledger as it ends, so a job that is cut short loses no finished one.
    """
    ledger = AttemptLedger(setup.ledger)
    by_key = {own.key: own for own in wanted if own.key not in ledger}
    if not by_key:
        return
    # Those that have failed before come last, so that they cannot keep the others waiting.
    waiting = sorted(by_key.values(), key=lambda own: ledger.unfinished(own.key).exists())
    work = [(f"attempt at {own.issue}", partial(_attempt, name, own)) for own in waiting]
    side_by_side(setup, name, work, at_once, log, "attempts", waiting[:_MOST_REHEARSED])
    if left := sum(key not in ledger for key in by_key):
        where = f"; its server's output is in {log}" if setup.live[name].serve else ""
        raise user_messages.UserError(
            f"{name}: {left} of a batch's {len(wanted)} attempts are left for the next run{where}"
        )


def side_by_side(
    setup: Setup,
    name: str,
    work: Sequence[tuple[str, Work]],
    at_once: int,
    log: Path,
    what: str,
    some: Sequence[Due] = (),
) -> None:
    """Do the work, `at_once` pieces at a time, with the model's server if it is a served one.

    Each piece has a name for messages, and `what` names them all. Those that fail say why.
    The agent may be rehearsed on `some` of the attempts.
    """
    setup.meter(name).check()  # before a server is loaded for nothing
    setup.require_unchanged(name)
    rehearse(setup, name, [(own.folder, own.issue) for own in some])
    with _with_server(setup, name, log) as ready, counting(f"{what} ended", len(work)) as count:
        _run_all(ready, name, deque(work), fitting_load(ready, name, at_once), count)


def _attempt(name: str, wanted: Due, setup: Setup) -> None:
    attempt_planned(setup, name, *wanted)


@contextmanager
def _with_server(setup: Setup, name: str, log: Path) -> Iterator[Setup]:
    model = setup.live[name]
    if not model.serve:
        yield setup
        return
    with serving(model.model, model.serve, log) as address:
        served = model.model_copy(update={"endpoint": address})
        ready = setup.model_copy(update={"live": setup.live | {name: served}})
        if isinstance(served, PinnedAgentModel):
            asyncio.run(_try_conversation(ready, name))
        yield ready


async def _try_conversation(setup: Setup, name: str) -> None:
    model, rules = setup.live[name], setup.attempts
    try:
        async with ModelClient(model.connection, rules.patience, setup.meter(name)) as client:
            await require_conversation(client, model, rules)
    except user_messages.UserError as error:
        raise user_messages.UserError(f"{name}: {error}. No attempt was made") from None


def _run_all(
    setup: Setup, name: str, waiting: deque[tuple[str, Work]], at_once: int, count: Count
) -> None:
    """Run each piece in a process, so that a signal stops it as it would a job of its own."""
    running: dict[object, BaseProcess] = {}
    failures = 0
    keepers.prepare()
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                arguments = setup, name, *waiting.popleft()
                process = get_context("fork").Process(target=_run_one, args=arguments)
                process.start()
                running[process.sentinel] = process
            for ended in map(running.pop, wait([own.sentinel for own in running.values()])):
                ended.join()
                count.done += 1
                failures = failures + 1 if ended.exitcode else 0
                if ended.exitcode not in (0, _TASK_FAILED) or failures == _MOST_IN_A_ROW:
                    waiting.clear()
    finally:
        for stop in (BaseProcess.terminate, BaseProcess.join):
            for left in running.values():
                stop(left)


def _run_one(setup: Setup, name: str, piece: str, work: Work) -> None:
    with explained(f"{name}'s {piece}"):
        try:
            work(setup)
        except AgentError as error:
            user_messages.fail(error)
            sys.exit(_TASK_FAILED)
