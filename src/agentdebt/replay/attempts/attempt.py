"""One model's try at one task, from the snapshot to the ledger."""

import asyncio
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from socket import socket
from typing import Any, NamedTuple

from agentdebt.code.builds.kit import Kit
from agentdebt.code.languages.choice import language_in
from agentdebt.core.git.apply import exact_patch
from agentdebt.core.git.store import Store
from agentdebt.core.git.working_copy import WorkingCopy
from agentdebt.core.ledger.attempts import CHAINED_FROM, OUTPUT, TRANSCRIPT, AttemptLedger
from agentdebt.core.llm.apis.registry import API_FORMATS
from agentdebt.core.llm.client import BrokenReplyError, EndpointError, ModelClient
from agentdebt.core.llm.conversation import fault_in
from agentdebt.core.runtime import clock
from agentdebt.core.runtime.processes import last_words
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.sandbox.sandbox import Launch, Quota, Sandbox, open_sandbox
from agentdebt.replay.attempts.agent import SHELL_STATUS, require_unexposed
from agentdebt.replay.attempts.gateway import Gateway, UnparsedCallError
from agentdebt.replay.attempts.rehearsal import rehearse
from agentdebt.replay.attempts.remedies import remedy_for
from agentdebt.replay.attempts.setup import Setup
from agentdebt.replay.attempts.snapshot import Snapshot, withholding
from agentdebt.replay.attempts.toolchain import equip, kit_for
from agentdebt.replay.attempts.transcript import Transcript

_BY_FINISH_REASON = {"length": "truncated", "content_filter": "refused"}
_RUNAWAY = "out_of_memory", "out_of_disk", "out_of_output"
_MOST_SUSPENSIONS = 10  # in a row, without progress


class AgentError(UserError):
    """The agent did not run, or stopped for a reason that is not known to be the model's."""


class _Ending(NamedTuple):
    status: int
    limit: str | None
    seconds: float
    refused: str | None


def attempt_planned(setup: Setup, name: str, folder: Path, issue: str, key: str) -> None:
    """Make an attempt of the plan, unless the ledger has it.

    `folder` is the project's, under results/.
    """
    setup = setup.identified(remember=True)
    snapshot = Snapshot.read(folder / "snapshots", issue)
    if key != value_hash(setup.terms(name, snapshot)):
        raise UserError("the plan is out of date; delete results/, and run again")
    with Store(folder / "store.git") as store:
        attempt(setup, name, folder.name, snapshot, store)


def attempt(
    setup: Setup, name: str, project: str, snapshot: Snapshot, store: Store, base: str | None = None
) -> str:
    """Make the attempt unless the ledger has it, and return its key.

    A chain gives the task's `base` tree. If the snapshot has another, the attempt is marked.
    """
    ledger, terms = AttemptLedger(setup.ledger), setup.terms(name, snapshot)
    key = value_hash(terms)
    if key in ledger:
        return key
    require_unexposed(setup.agent(name), project, store, snapshot.tree)
    kit = kit_for(project, snapshot.issue, setup.attempts)
    try:
        setup.meter(name).check()
        rehearse(setup, name)
        with ledger.claim(key) as folder:
            if key not in ledger:
                about = {"project": project, "issue": snapshot.issue, "model": name}
                about |= {CHAINED_FROM: base} if base and base != snapshot.tree else {}
                more = {"prompt_version": snapshot.prompt_version, "terms": terms}
                setup.require_unchanged(name)
                ledger.begin(key, about | more)
                result = _Attempt(setup, name, snapshot, store, folder, kit).run()
                setup.require_unchanged(name)
                patch = exact_patch(store, snapshot.tree, result["tree"])
                ledger.add(key, about | result | more, patch)
    except EndpointError as error:
        remedy = remedy_for(error, setup.live[name]) or error.remedy
        raise UserError(
            f"{name}: {error}; {remedy}. Nothing is scored, and the next run goes on where "
            "the attempt stopped"
        ) from None
    except (AgentError, UnparsedCallError) as error:
        raise AgentError(
            f"{name}, {project} {snapshot.issue}: {error}. Nothing is scored; see "
            f"{ledger.unfinished(key)}, and delete that folder to start the attempt afresh"
        ) from None
    except OSError as error:
        raise UserError(f"{name}: {error}; make room or get permission, and run again") from None
    return key


class _Attempt:
    def __init__(
        self,
        setup: Setup,
        name: str,
        snapshot: Snapshot,
        store: Store,
        folder: Path,
        kit: Kit | None,
    ):
        self._model, self._rules = setup.live[name], setup.attempts
        self._agent, self._meter = setup.agent(name), setup.meter(name)
        self._api = API_FORMATS[self._model.api]
        self._snapshot, self._store, self._kit = snapshot, store, kit
        self._output, self._transcript = folder / OUTPUT, folder / TRANSCRIPT

    def run(self) -> dict[str, Any]:
        """Run the agent, starting over after a broken reply, and return the attempt's summary.

        Starting over costs no tokens, since the transcript answers what was asked before.
        """
        patience = self._rules.patience
        failures = interruptions = furthest = 0
        while True:
            transcript, suspensions = Transcript(self._transcript, self._api), clock.suspensions()
            try:
                with tempfile.TemporaryDirectory(prefix="agentdebt-") as scratch:
                    return self._try(open_sandbox(Path(scratch), self._rules.sealed), transcript)
            except BrokenReplyError:
                if transcript.requests > furthest:
                    failures, interruptions, furthest = 0, 0, transcript.requests
                if clock.suspensions() > suspensions:
                    interruptions += 1
                else:
                    failures += 1
                if failures > patience.retries or interruptions > _MOST_SUSPENSIONS:
                    raise
            except (AgentError, EndpointError) as error:
                if isinstance(error, AgentError) or error.status in (400, 422):
                    transcript.forget_last_reply()
                raise
            time.sleep(patience.wait(failures - 1) if failures else 0)

    def _try(self, sandbox: Sandbox, transcript: Transcript) -> dict[str, Any]:
        snapshot = self._snapshot
        hidden = withholding(self._rules.withhold).search
        copy = WorkingCopy(self._store, snapshot.tree, sandbox.copy, hidden)
        language = language_in(self._store)
        suffixes = language.suffixes
        paths = (file.path for file in self._store.files(snapshot.tree, *suffixes))
        with sandbox.listen() as listening:
            launch = self._agent.prepare(sandbox, snapshot)
            launch = launch._replace(hidden=language.installed_copies(paths))
            ending = asyncio.run(self._run_agent(sandbox, launch, listening, transcript))
        changed = copy.collect(*suffixes)
        has_run = transcript.requests or ending.limit in _RUNAWAY or self._model.is_a_script
        if not (has_run or self._store.changes(snapshot.tree, changed.tree, *suffixes)):
            raise self._error("the agent changed no source and never reached the model", ending)
        outcome = ending.limit or self._outcome(ending, transcript)
        transcript.drop_unrecalled()
        usage, prices = transcript.usage, self._model.prices
        return changed._asdict() | {
            "outcome": outcome,
            "exit_status": None if ending.limit else ending.status,
            "refused_request": ending.refused,
            "sealed": self._rules.sealed,
            "requests": transcript.requests,
            "input_tokens": usage.input,
            "cached_tokens": usage.cached,
            "cache_write_tokens": usage.written,
            "output_tokens": usage.output,
            "estimated": usage.estimated,
            "cost": round(usage.cost(prices), 9) if prices else None,
            "seconds": round(ending.seconds, 1),
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        }

    async def _run_agent(
        self, sandbox: Sandbox, launch: Launch, listening: socket, transcript: Transcript
    ) -> _Ending:
        prompt, limits = self._snapshot.prompt, self._rules.limits
        quota = Quota(limits.memory_gb, limits.disk_gb, limits.printed_mb)
        if self._kit:
            launch, quota = equip(self._kit, sandbox, launch, quota)
        async with ModelClient(self._model.connection, self._rules.patience, self._meter) as client:
            gateway = Gateway(
                client, transcript, self._rules, self._model, self._agent, sandbox.password
            )
            async with gateway.serving(listening):
                async with sandbox.running(launch, prompt, self._output, quota) as ended:
                    either: list[asyncio.Future[Any]] = [ended, gateway.stop]
                    await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                report = ended.result()
                if report.limit == "out_of_disk":
                    sandbox.clear()
                limit = await gateway.close()
        if report.fault and report.limit != "out_of_disk":
            raise OSError(
                f"{report.fault}, when the agent had written {report.written / 1e9:.2f} of the "
                f"{quota.disk_gb:g} GB that it may (`attempts.limits.disk_gb`)"
            )
        return _Ending(report.status, report.limit or limit, gateway.seconds, gateway.refused)

    def _outcome(self, ending: _Ending, transcript: Transcript) -> str:
        last = transcript.last
        # Agents end in many ways on a reply that they cannot use. A signal is not one of them.
        is_own_exit = 0 <= ending.status < SHELL_STATUS
        if last and is_own_exit and fault_in(self._api, transcript.last_request, last):
            return "no_answer"
        well = self._agent.ended_well(ending.status, last, self._output)
        if well is None:
            raise self._error(f"the agent stopped early, with status {ending.status}", ending)
        if last and last.overflow:
            return "out_of_context"
        reason = last.finish_reason if last else None
        return _BY_FINISH_REASON.get(reason or "", "finished" if well else "failed")

    def _error(self, problem: str, ending: _Ending) -> AgentError:
        if ending.refused:
            problem += f" (the gateway refused {ending.refused})"
        words = last_words(self._output)
        return AgentError(f"{problem}; its last words: {words!r}" if words else problem)
