"""Running the pinned ruff on the contents of files, with no one's settings and no paths."""

import json
import re
import subprocess
import tempfile
from collections.abc import Collection, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from ruff import find_ruff_bin

from agentdebt.code.languages.python.lexer import normalized
from agentdebt.core.runtime.user_messages import UserError

INVALID_SYNTAX, UNDEFINED_NAME = "invalid-syntax", "undefined-name"

_OPTIONS = (
    *("--isolated", "--no-cache", "--no-respect-gitignore", "--ignore-noqa", "--no-fix"),
    "--target-version=py314",  # It accepts the syntax of all earlier versions of Python 3.
    "--config=builtins=['__path__']",  # Ruff would know it only in a file named `__init__.py`.
    *("--output-format=json-lines", "--exit-zero", "--quiet"),
)
# Everything besides a file's bytes and the rules that ruff's findings depend on.
IDENTITY = version("ruff"), *_OPTIONS
_UNREAD = "E902"  # Without this rule, a file that ruff could not open would have no findings.
_OLD_HANDLER = re.compile(r"\s*except\b[^:#]*,\s*(?=[a-z_]\w*\s*:)")


class Diagnostic(NamedTuple):
    """One thing that ruff says of a file."""

    rule: str  # its name, such as `bare-except`
    code: str  # such as `E722`
    line: int  # from 1
    column: int  # in characters, from 1
    message: str


class _TooDeepError(Exception):
    """Some file's tree has filled ruff's stack, which ends its whole run."""


def check(sources: Mapping[str, bytes], codes: Collection[str]) -> dict[str, list[Diagnostic]]:
    """Return what these rules find in each file, or else its errors of syntax as Python 3."""
    try:
        return _check_together(sources, codes)
    except _TooDeepError:
        files = list(sources.items())
        if not (half := len(files) // 2):  # Python cannot compile such a file either.
            deep = Diagnostic(INVALID_SYNTAX, INVALID_SYNTAX, 1, 1, "The code is nested too deeply")
            return {key: [deep] for key in sources}
        return check(dict(files[:half]), codes) | check(dict(files[half:]), codes)


def _check_together(
    sources: Mapping[str, bytes], codes: Collection[str]
) -> dict[str, list[Diagnostic]]:
    found: dict[str, list[Diagnostic]] = {key: [] for key in sources}
    if not sources:
        return found
    keys = list(sources)
    with tempfile.TemporaryDirectory(prefix="agentdebt-ruff-") as folder:
        for number, source in enumerate(sources.values()):
            Path(folder, f"m{number}.py").write_bytes(normalized(source))
        for line in _run(folder, [_UNREAD, *codes]).splitlines():
            said = json.loads(line)
            if said["code"] in (_UNREAD, "panic"):
                raise UserError(f"ruff could not check a file ({said['message'][:600]})")
            place = said["location"]["row"], said["location"]["column"]
            own = Diagnostic(said["name"], said["code"], *place, said["message"])
            found[keys[int(Path(said["filename"]).stem[1:])]].append(own)
    return {key: _errors_of_syntax(found[key], sources[key]) or found[key] for key in keys}


def _run(folder: str, codes: list[str]) -> bytes:
    done = subprocess.run(
        [find_ruff_bin(), "check", *_OPTIONS, f"--select={','.join(codes)}", "."],
        cwd=folder,
        env={"RAYON_NUM_THREADS": "1"},  # No RUFF_ variable is inherited.
        capture_output=True,
    )
    if done.returncode and b"has overflowed its stack" in done.stderr:
        raise _TooDeepError
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())
        raise UserError(f"ruff stopped with status {done.returncode} ({said[:600]})")
    return done.stdout


def _errors_of_syntax(found: list[Diagnostic], source: bytes) -> list[Diagnostic]:
    """Return ruff's own, and each `except Error, name:`, which 3.14 reads as two classes."""
    errors = [own for own in found if own.rule == INVALID_SYNTAX]
    if errors or not (undefined := [own for own in found if own.rule == UNDEFINED_NAME]):
        return errors
    lines = normalized(source).decode().split("\n")
    return [
        Diagnostic(INVALID_SYNTAX, INVALID_SYNTAX, own.line, own.column, "A handler of Python 2")
        for own in undefined
        if (handler := _OLD_HANDLER.match(lines[own.line - 1])) and handler.end() == own.column - 1
    ]
