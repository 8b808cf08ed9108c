"""Hashes of what an agent consists of: its mounted files, and what its server loads."""

import hashlib
import os
import re
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import platformdirs

from agentdebt.core.runtime.stamps import content_hash, signature, value_hash

# Using an agent outside the sandbox writes these, and does not change it.
_BY_PRODUCTS = {"__pycache__", ".git", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
_WEIGHTS = {".safetensors", ".gguf", ".pt", ".pth", ".bin"}
_WITH_WEIGHTS = {*_WEIGHTS, ".jinja", ".json"}
_SETTINGS = {".sh", ".bash", ".py", ".jinja", ".yaml", ".yml", ".json", ".toml", ".env"}
_VARIABLE = re.compile(r"\$\{?(\w+)")
# We set these, or they differ from run to run, or they are secrets.
_INCIDENTAL = re.compile(r"MODEL|PORT|GPUS|HOME|PWD|TMPDIR|HOSTNAME|(SLURM|CUDA)_.*|.*_(KEY|TOKEN)")
_QUOTED = re.compile(r"""(?<=')[^'\n]+(?=')|(?<=")[^"\n]+(?=")""")
_WORD = re.compile(r"""[^\s'"=:;,(){}\[\]]+""")
_LARGEST_SCRIPT = 1 << 20  # bytes
_SAMPLES, _SAMPLE = 16, 1 << 16
_SETTLED = 2  # seconds, after which another edit is sure to get another date

_Files = Mapping[str, str]  # their paths, by the names that go into a hash


def mounts_digest(mounts: Mapping[str, Path]) -> str:
    """Hash each mount's variable and content, wherever it lies and whatever its dates."""
    return value_hash(
        {name: _digest(dict(_tree(str(top))), content_hash) for name, top in mounts.items()}
    )


def weights_digest(command: str) -> str | None:
    """Hash samples of the weights that a server's command names by a path, if any are there.

    Weights count too if a script or a settings file of the command names them. A folder of weights
    counts with the template and the settings in it.
    """
    small = (own for own in _settings_in(command) if own.stat().st_size <= _LARGEST_SCRIPT)
    files: list[Path] = []
    for text in (command, *(own.read_text(errors="replace") for own in small)):
        for path in _paths_in(text):
            with suppress(OSError):
                found = sorted(path.iterdir()) if path.is_dir() else [path]
                if any(file.suffix in _WEIGHTS for file in found):
                    files += (f for f in found if f.suffix in _WITH_WEIGHTS and f.is_file())
    return _digest(_numbered(files), _sampled) if files else None


def settings_digest(command: str) -> str | None:
    """Hash the scripts, templates and variables that a server's command names, if any are there."""
    names = (name for name in _VARIABLE.findall(command) if not _INCIDENTAL.fullmatch(name))
    variables = {name: os.environ[name] for name in names if name in os.environ}
    files = _numbered(_settings_in(command))
    return (
        value_hash({"set": variables, "files": _digest(files, content_hash)})
        if variables or files
        else None
    )


def _settings_in(command: str) -> Iterator[Path]:
    for file in filter(Path.is_file, _paths_in(command)):
        with suppress(OSError), file.open("rb") as stream:
            if file.suffix in _SETTINGS or stream.read(2) == b"#!":
                yield file


def _paths_in(text: str) -> Iterator[Path]:
    """Yield the files and folders that a text's words and quotes name, save the current one."""
    text = os.path.expandvars(text)
    for word in dict.fromkeys([*_WORD.findall(text), *_QUOTED.findall(text)]):
        with suppress(OSError, ValueError, RuntimeError):  # Most words are no paths.
            if (path := Path(word).expanduser()).exists() and path.name:
                yield path


def _numbered(files: Iterable[Path]) -> _Files:
    return {str(number): str(file.resolve()) for number, file in enumerate(files)}


def _tree(path: str, name: str = "") -> Iterator[tuple[str, str]]:
    """Yield the name and path of each file below `path`.

    Links are not followed, since the agent sees only what is mounted.
    """
    try:
        entries = list(os.scandir(path))
    except OSError:
        yield name, path
        return
    for entry in entries:
        if entry.name in _BY_PRODUCTS:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _tree(entry.path, f"{name}/{entry.name}")
        else:
            yield f"{name}/{entry.name}", entry.path


def _digest(files: _Files, read: Callable[[Path], str]) -> str:
    """Hash the files with `read`.

    An environment may have gigabytes, so the hash is cached for as long as no file is touched.
    """
    states = {}
    for name, path in files.items():
        with suppress(OSError):
            states[name] = os.lstat(path)
    signatures = {name: signature(status) for name, status in states.items()}
    key = value_hash({"read": read.__name__, "paths": files, "states": signatures})
    kept = platformdirs.user_cache_path("agentdebt") / "contents" / key
    with suppress(OSError):
        if len(digest := kept.read_text()) == len(key):
            return digest
    is_settled = all(status.st_ctime < time.time() - _SETTLED for status in states.values())
    digest = value_hash({name: _content(Path(files[name]), read) for name in states})
    if is_settled:
        with suppress(OSError):  # It only saves time.
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(digest)
    return digest


def _content(file: Path, read: Callable[[Path], str]) -> str | None:
    with suppress(PermissionError, FileNotFoundError):  # Nor can the agent read it.
        if stat.S_ISLNK(mode := file.lstat().st_mode):
            return f"a link to {file.readlink()}"
        if stat.S_ISREG(mode):
            return read(file)
    return None


def _sampled(file: Path) -> str:
    """Hash evenly spaced samples of a file.

    Weights may have a terabyte, and training changes them throughout.
    """
    size, digest = file.stat().st_size, hashlib.sha256()
    with file.open("rb") as stream:
        for number in range(_SAMPLES + 1):
            stream.seek(max(size - _SAMPLE, 0) * number // _SAMPLES)
            digest.update(stream.read(_SAMPLE))
    return f"{size} {digest.hexdigest()}"
