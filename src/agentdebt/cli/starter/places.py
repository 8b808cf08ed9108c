"""Addresses, paths and names as a study file should hold them."""

import os
import re
from pathlib import Path

from agentdebt.core.config.section import is_address

_ON_GITHUB = re.compile(r"(?:^|[/@])(?:www\.)?github\.com[:/]([\w-]+/[\w.-]+)", re.I | re.ASCII)
_SECRET_PARAMETER = re.compile(r"[^=]*(token|secret|password|signature|credential|key|sig)=", re.I)


def without_credentials(address: str) -> str:
    """The user's name in an SSH address is needed, and no secret."""
    scheme, slashes, rest = address.partition("://")
    if not slashes:
        return address
    authority, slash, path = rest.partition("/")
    credentials, _, host = authority.rpartition("@")
    user = f"{credentials.partition(':')[0]}@" if credentials and "ssh" in scheme else ""
    path, _, query = path.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _SECRET_PARAMETER.match(pair))
    return f"{scheme}://{user}{host}{slash}{path}{'?' if kept else ''}{kept}"


def github_repository(address: str) -> str | None:
    """As OWNER/NAME."""
    found = _ON_GITHUB.search(address)
    return found[1].removesuffix(".git") if found else None


def repository_name(place: str) -> str:
    path = (github_repository(place) or place).rstrip("/").removesuffix(".git").rstrip("/")
    return valid_name(re.split("[/:]" if is_address(place) else "/", path)[-1])


def valid_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "-", text).strip("._-") or "project"


def relative_to_study(study: Path, path: Path) -> str:
    relative = os.path.relpath(path.resolve(), study.resolve().parent)
    return f"./{relative}" if relative.startswith("~") or is_address(relative) else relative
