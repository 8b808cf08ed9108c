"""Outside tools, built from conda environment files without conda, in the user's cache folder."""

import asyncio
import hashlib
import json
import shutil
from pathlib import Path

import platformdirs
import rattler
import yaml
from filelock import FileLock

from agentdebt.notices import UserError


def packages(environment: Path) -> dict[str, list[str]]:
    """The file's channels and dependencies."""
    declared: dict[str, list[str]] = yaml.safe_load(environment.read_bytes())
    return declared


def install(environment: Path) -> Path:
    """The environment's prefix, which is built first unless it is there."""
    declared = packages(environment)
    digest = hashlib.sha256(json.dumps(declared, sort_keys=True).encode()).hexdigest()[:12]
    prefix = platformdirs.user_cache_path("agentdebt") / "tools" / f"{environment.stem}-{digest}"
    finished = prefix / ".installed"
    if finished.exists():
        return prefix
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prefix}.lock"):
            if not finished.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_build(declared, prefix))
                finished.touch()
    except Exception as error:  # rattler's errors share no base class
        raise UserError(
            f"{environment} could not be installed in {prefix} ({error}); check that conda-forge "
            f"can be reached and the disk has room, or take `{environment.stem}` out of `analyzers`"
        ) from None
    return prefix


async def _build(declared: dict[str, list[str]], prefix: Path) -> None:
    records = await rattler.solve(
        declared["channels"],
        [rattler.MatchSpec(dependency) for dependency in declared["dependencies"]],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, show_progress=False)
