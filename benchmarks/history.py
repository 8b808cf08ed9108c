"""The history on which the benchmarks run."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from agentdebt.code.languages.java.language import JAVA
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.python.language import PYTHON
from agentdebt.core.git.clone import create_store
from agentdebt.core.git.command import git
from agentdebt.core.git.store import Store
from agentdebt.demo.domains import DOMAINS
from agentdebt.demo.study import generate

# How a fix names its issue, in the history of each language.
_FIXES = {JAVA: r"(LANG|LENDING)-\d+", PYTHON: r"(?i)\b(fix|close)\w*:? #\d+"}


class History(NamedTuple):
    name: str
    store: Store
    private: Path  # for PyDriller, which writes to the configuration of what it opens


def open_history(folder: Path) -> History:
    """Open Commons Lang from AGENTDEBT_CLONES, or a generated project if that is not set."""
    if clones := os.environ.get("AGENTDEBT_CLONES"):
        name, clone = "apache/commons-lang", Path(clones, "commons-lang").resolve()
    else:
        generate(folder, seed=1, domains=DOMAINS[:1], releases=21)
        name, clone = "a SYNTHETIC project (AGENTDEBT_CLONES is not set)", folder / "lending.git"
    return _opened(name, clone, folder)


def open_python_history(folder: Path) -> History:
    """Open Sphinx from AGENTDEBT_CLONES, which must be set."""
    clone = Path(os.environ["AGENTDEBT_CLONES"], "sphinx").resolve()
    return _opened("sphinx-doc/sphinx", clone, folder)


def _opened(name: str, clone: Path, folder: Path) -> History:
    store = create_store(clone, folder / "store.git")
    git("clone", "--quiet", "--shared", "--no-checkout", store.path, folder / "private")
    return History(name, store, folder / "private")


def last_fixes(store: Store, count: int, language: Language = JAVA) -> list[str]:
    """Return the newest commits before 2021 that name an issue and change source, oldest first."""
    fixes: list[str] = []
    for commit in reversed(list(store.log())):
        keyed = re.search(_FIXES[language], commit.message)
        candidate = keyed and len(commit.parents) == 1 and commit.date.year < 2021
        if (
            candidate
            and len(fixes) < count
            and store.changes(commit.parents[0], commit.id, *language.suffixes)
        ):
            fixes.append(commit.id)
    return fixes[::-1]
