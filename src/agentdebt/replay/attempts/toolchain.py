"""The kits with which agents compile and test, as the plan and an attempt find them."""

from pathlib import Path

from agentdebt.code.builds.kit import MEMORY, Kit
from agentdebt.core.runtime.disk import BLOCK
from agentdebt.core.runtime.processes import last_words
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.sandbox.sandbox import Launch, Quota, Sandbox, Sealed
from agentdebt.replay.attempts.config import Attempts
from agentdebt.replay.tables.verification import TOOLCHAINS

_ROOM = 6  # for what is built, in multiples of the snapshot's size
_TRIAL_SECONDS = 300


def without_a_kit(project: str) -> set[str]:
    """Return the issues that ./results knows to have no kit, and which are not attempted."""
    return {issue for issue, compiler in _column(project, "compiler").items() if not compiler}


def kit_for(project: str, issue: str, rules: Attempts) -> Kit | None:
    """Return a task's kit if the study wants one, and raise if this machine lacks it."""
    if not rules.toolchain:
        return None
    stored = _column(project, "kit").get(issue)
    if stored and (kit := Kit.model_validate_json(stored)).is_installed:
        return kit
    raise UserError(
        f"the toolchain of {project} {issue} is not installed here; make sure that this machine "
        "sees your user cache, and run again with `--forcerun toolchain_builds`"
    )


def equip(kit: Kit, sandbox: Sandbox, launch: Launch, quota: Quota) -> tuple[Launch, Quota]:
    """Add a kit to an agent's launch, and room for what it builds to the agent's quota."""
    assert isinstance(sandbox, Sealed)
    sandbox.name_the_host()  # Tests look up `localhost` and their user.
    memory = {MEMORY: str(round(1000 * quota.memory_gb))}
    launch = launch._replace(
        environment={**launch.environment, **kit.environment, **memory},
        placed={**launch.placed, **kit.folders},
        programs=[*kit.programs, *launch.programs],
    )
    _require_working(kit, sandbox, launch, quota)
    size = sum(max(path.lstat().st_size, BLOCK) for path in sandbox.copy.rglob("*"))
    return launch, quota._replace(disk_gb=quota.disk_gb + _ROOM * size / 1e9)


def _require_working(kit: Kit, sandbox: Sandbox, launch: Launch, quota: Quota) -> None:
    """Raise unless the tools start here. Their failure would otherwise be scored as the model's."""
    output = sandbox.copy.with_name("trial.log")
    with sandbox.started(launch._replace(command=kit.trial), output, quota) as running:
        running.ends_within(_TRIAL_SECONDS)
        report = running.end()
    if report.status or report.limit:
        raise UserError(
            f"the toolchain does not start in the sandbox ({report.limit or last_words(output)}); "
            "check `attempts.limits.memory_gb` and this machine's limits. Nothing is scored"
        )


def _column(project: str, name: str) -> dict[str, str | None]:
    """Return one column of a project's table by issue."""
    file = Path(TOOLCHAINS.file.format(project=project))
    rows = TOOLCHAINS.stream(file, ["issue", name]) if file.exists() else ()
    return {row["issue"]: row[name] for row in rows}
