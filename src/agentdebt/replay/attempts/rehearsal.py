"""Running an agent without a model, to find the machine's faults before anything is paid for.

An agent whose tools fail goes on, and its poor patch would be scored as the model's.
"""

import asyncio
import json
import secrets
import socket
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from agentdebt.core.git.store import Store
from agentdebt.core.git.working_copy import WorkingCopy
from agentdebt.core.runtime import clock
from agentdebt.core.runtime.processes import last_words
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.sandbox.causes import require_programs_run
from agentdebt.core.sandbox.sandbox import Launch, Quota, Sandbox, open_sandbox
from agentdebt.replay.attempts.agent import SHELL_STATUS, Agent, Searching
from agentdebt.replay.attempts.config import CommandModel
from agentdebt.replay.attempts.setup import Setup
from agentdebt.replay.attempts.snapshot import Snapshot, withholding
from agentdebt.replay.attempts.toolchain import equip, kit_for

_SECONDS = 300
_QUOTA = Quota(memory_gb=8, disk_gb=4, printed_mb=100)
_WORD = "planted"
_TASK = Snapshot(
    issue="",
    tree="",
    withheld=[],
    prompt_version="",
    system_prompt="This is a trial.",
    prompt="Change nothing.",
)
_rehearsed: set[str] = set()  # A batch's processes inherit this.


class Ending(NamedTuple):
    """How a trial ended. Without a status, it was stopped."""

    status: int | None
    has_asked: bool  # the gateway
    printed: str
    last_words: str

    @property
    def cannot_run(self) -> bool:
        return self.status is not None and not 0 <= self.status < SHELL_STATUS

    def __str__(self) -> str:
        ended = "did not end" if self.status is None else f"ended with status {self.status}"
        return f"{ended}: {self.last_words!r}" if self.last_words else ended


def rehearse(setup: Setup, name: str, tasks: Sequence[tuple[Path, str]] = ()) -> None:
    """Raise unless this machine can run the model's agent. Each process tries that once.

    `tasks` are some that are due, each as its project's folder and its issue.
    """
    model, agent, sealed = setup.live[name], setup.agent(name), setup.attempts.sealed
    kind = json.dumps([model.agent, agent.terms, sealed, bool(model.serve)])
    if kind in _rehearsed:
        return
    if not isinstance(model, CommandModel):
        require_search(model.agent, agent, sealed)
    elif model.serve:
        _require_start(setup, name, tasks)
    else:  # A command that does not start costs nothing, so only its sandbox is tried.
        with _stage(sealed):
            pass
    if setup.attempts.toolchain and model.serve and tasks:
        with _stage(sealed) as (sandbox, _):
            _equipped(setup, *tasks[0], sandbox, Launch([], {}))
    _rehearsed.add(kind)


def require_search(name: str, agent: Agent, sealed: bool) -> None:
    """Raise unless a pinned agent's program runs, and its search finds a planted word."""
    beside = secrets.token_hex()

    def prepare(sandbox: Sandbox) -> Launch:
        (sandbox.copy / "trial.txt").write_text(f"{_WORD} {beside}\n")
        launch = agent.prepare(sandbox, _TASK)
        if isinstance(agent, Searching):
            return agent.search(launch, _WORD)
        script = f'"$0" --version && grep -r {_WORD} . | rg {_WORD}'
        return launch._replace(command=["/bin/sh", "-c", script, launch.command[0]])

    ending = run_trial(prepare, sealed)
    if beside not in ending.printed:
        raise UserError(
            f"{name} cannot work on this machine: its search missed a planted word, and {ending}. "
            "No attempt was made. Check what keeps its programs from running, or delete its folder "
            "in your cache folder to install it anew"
        )


def version_of(agent: Agent, sealed: bool) -> Ending:
    """Ask a pinned agent's program for its version."""

    def prepare(sandbox: Sandbox) -> Launch:
        launch = agent.prepare(sandbox, _TASK)
        return launch._replace(command=[launch.command[0], "--version"])

    return run_trial(prepare, sealed)


def start(agent: Agent, sealed: bool) -> Ending:
    """Run the agent on a task with no files, up to its first request."""
    return run_trial(lambda sandbox: agent.prepare(sandbox, _TASK), sealed, _TASK.prompt)


def run_trial(prepare: Callable[[Sandbox], Launch], sealed: bool, prompt: str = "") -> Ending:
    """Start a program as an agent is started, and stop it if it asks the gateway."""
    with _stage(sealed) as (sandbox, output), sandbox.listen() as listening:
        status, has_asked = asyncio.run(_run(sandbox, prepare(sandbox), prompt, listening, output))
        return Ending(status, has_asked, output.read_text(errors="replace"), last_words(output))


def _require_start(setup: Setup, name: str, tasks: Sequence[tuple[Path, str]]) -> None:
    """Raise if the user's command fails before it asks the model.

    It may only miss a project's files or tools, so then it gets real tasks, and must fail at each.
    """
    ending, needs_a_task = start(setup.agent(name), setup.attempts.sealed), setup.attempts.toolchain
    if ending.status and (needs_a_task or not ending.cannot_run):
        for task in tasks:
            if not (ending := _start_on(setup, name, *task)).status:
                break
    if (ending.cannot_run and not needs_a_task) or (ending.status and tasks):
        raise UserError(
            f"{name}: before it asked the model, its `command` {ending}. Check `command` and "
            "`mounts`. No server was started"
        )


def _start_on(setup: Setup, name: str, folder: Path, issue: str) -> Ending:
    snapshot = Snapshot.read(folder / "snapshots", issue)

    def prepare(sandbox: Sandbox) -> Launch:
        with Store(folder / "store.git") as store:
            hidden = withholding(setup.attempts.withhold).search
            WorkingCopy(store, snapshot.tree, sandbox.copy, hidden)
        return _equipped(
            setup, folder, issue, sandbox, setup.agent(name).prepare(sandbox, snapshot)
        )

    return run_trial(prepare, setup.attempts.sealed, snapshot.prompt)


def _equipped(setup: Setup, folder: Path, issue: str, sandbox: Sandbox, launch: Launch) -> Launch:
    """Add the task's toolchain if the study wants one, and raise if that does not work here."""
    kit = kit_for(folder.name, issue, setup.attempts)
    return equip(kit, sandbox, launch, _QUOTA)[0] if kit else launch


@contextmanager
def _stage(sealed: bool) -> Iterator[tuple[Sandbox, Path]]:
    with tempfile.TemporaryDirectory(prefix="agentdebt-") as scratch:
        require_programs_run(Path(scratch))
        yield open_sandbox(Path(scratch), sealed), Path(scratch, "output")


async def _run(
    sandbox: Sandbox, launch: Launch, prompt: str, listening: socket.socket, output: Path
) -> tuple[int | None, bool]:
    asked = asyncio.get_running_loop().create_future()

    class Gateway(asyncio.Protocol):
        """Answers nothing. A connection alone is the sandbox's own, which waits for its relay."""

        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            asked.add_done_callback(lambda _: transport.close())

        def data_received(self, data: bytes) -> None:
            with suppress(asyncio.InvalidStateError):
                asked.set_result(None)

    async with (
        await asyncio.get_running_loop().create_server(Gateway, sock=listening),
        sandbox.running(launch, prompt, output, _QUOTA) as ended,
    ):
        either: list[asyncio.Future[Any]] = [ended, asked]
        deadline = clock.awake() + _SECONDS
        while not (ended.done() or asked.done()) and clock.awake() < deadline:
            await asyncio.wait(either, timeout=1, return_when=asyncio.FIRST_COMPLETED)
        has_ended, has_asked = ended.done(), not asked.cancel()
    if fault := ended.result().fault:
        raise UserError(f"the machine failed ({fault}); mend that, and run again")
    return ended.result().status if has_ended and not has_asked else None, has_asked
