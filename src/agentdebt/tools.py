"""Outside tools, from conda-forge without conda and from npm, in the user's cache folder."""

import asyncio
import base64
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs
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
    return _once(environment.stem, declared, "conda-forge", lambda to: _build(declared, to))


def install_from_npm(package: str, version: str, integrity: str, node: Path) -> Path:
    """A package's files. None of its scripts runs; `node` is an environment file with npm."""

    def unpack(prefix: Path) -> None:
        with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
            archive = _pack(f"{package}@{version}", node, Path(scratch))
            with archive.open("rb") as stream:
                digest = base64.b64encode(hashlib.file_digest(stream, "sha512").digest())
            if f"sha512-{digest.decode()}" != integrity:
                raise ValueError("the download does not have the pinned checksum")
            subprocess.run(["tar", "-xzf", archive, "-C", scratch], check=True)
            Path(scratch, "package").rename(prefix)

    return _once(package, integrity, "conda-forge and npm's registry", unpack)


def _once(name: str, identity: object, source: str, build: Callable[[Path], None]) -> Path:
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:12]
    prefix = platformdirs.user_cache_path("agentdebt") / "tools" / f"{name}-{digest}"
    finished = prefix / ".installed"
    if finished.exists():
        return prefix
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prefix}.lock"):
            if not finished.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                build(prefix)
                finished.touch()
    except Exception as error:  # rattler's errors share no base class
        raise UserError(
            f"{name} could not be installed in {prefix} ({error}); check that {source} can be "
            "reached and the disk has room"
        ) from None
    return prefix


def _build(declared: dict[str, list[str]], prefix: Path) -> None:
    import rattler  # Late: every attempt asks for its tools, and nearly always finds them.

    async def solve_and_install() -> None:
        records = await rattler.solve(
            declared["channels"],
            [rattler.MatchSpec(dependency) for dependency in declared["dependencies"]],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, show_progress=False)

    asyncio.run(solve_and_install())


def _pack(name: str, node: Path, scratch: Path) -> Path:
    """Through npm itself, which knows the user's mirror, proxy and certificates."""
    _build(packages(node), scratch / "node")
    done = subprocess.run(
        ["npm", "pack", name, "--ignore-scripts", "--no-update-notifier", "--cache", "cache"],
        cwd=scratch,
        env=os.environ | {"PATH": f"{scratch}/node/bin:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise ValueError(" ".join(done.stderr.splitlines()[:3]))
    return next(scratch.glob("*.tgz"))
