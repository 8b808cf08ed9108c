"""The clues in a clone to where its project keeps its issues."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from agentdebt.core.git.command import GitError, git, readable
from agentdebt.core.runtime.user_messages import UserError

_COMMITS_READ = 20_000
_KEY = re.compile(r"\b([A-Z][A-Z0-9_]+)-(\d+)\b")
_NOT_PROJECTS = {"CVE", "CWE", "GH", "ISO", "JDK", "JEP", "JSR", "PR", "RFC", "SHA", "UTF"}
_FEWEST_ISSUES = 3
_ISSUES_PER_COMMIT = 0.02  # A key that is cited less often is likely another project's.


class Clues(NamedTuple):
    """A repository's origin, the tracker that it declares, and the Jira key that it cites most."""

    origin: str
    declared_tracker: str = ""  # an address, from pom.xml
    cited_key: str | None = None


def read_clues(clone: Path) -> Clues:
    """Read the clues from a clone's remote, its pom.xml and its commit messages, offline."""

    def ask(*arguments: str, ok: tuple[int, ...] = (0,)) -> bytes:
        # A partial clone would otherwise fetch pom.xml.
        offline = {"GIT_ALLOW_PROTOCOL": "none"}
        return git("-C", clone, *arguments, env=offline, ok=ok)

    try:
        if ask("rev-parse", "--show-prefix").strip():
            raise GitError("it lies inside one")
        log = readable(ask("log", "-z", "--format=%B", f"--max-count={_COMMITS_READ}"))
    except GitError as error:
        raise UserError(
            f"{clone} cannot be read as a git repository ({error}); give a clone's top folder"
        ) from None
    origin = readable(ask("config", "--get", "remote.origin.url", ok=(0, 1))).strip()
    pom = ask("cat-file", "blob", "HEAD:pom.xml", ok=(0, 128))
    return Clues(origin, _declared_tracker(pom), _cited_key(log))


def _declared_tracker(pom: bytes) -> str:
    try:
        return ElementTree.fromstring(pom).findtext("{*}issueManagement/{*}url", "").strip()
    except (ElementTree.ParseError, LookupError, ValueError):
        return ""


def _cited_key(log: str) -> str | None:
    issues: dict[str, set[str]] = defaultdict(set)
    for key, number in _KEY.findall(log):
        if key not in _NOT_PROJECTS:
            issues[key].add(number)
    commonest = max(issues, key=lambda key: len(issues[key]), default="")
    enough = max(_FEWEST_ISSUES, _ISSUES_PER_COMMIT * log.count("\0"))
    return commonest if len(issues[commonest]) >= enough else None
