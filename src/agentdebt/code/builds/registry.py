"""Each language's way of compiling and testing. No other neutral module imports one of them."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from agentdebt.code.builds.config import BuildKeys, TestLimits
from agentdebt.code.builds.java.workshop import JAVA_TOOLCHAIN
from agentdebt.code.builds.python.workshop import PYTHON_TOOLCHAIN
from agentdebt.code.builds.workshop import Toolchain, Workshop
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.registry import key_of
from agentdebt.code.sources import Sources
from agentdebt.core.runtime.user_messages import UserError

TOOLCHAINS = {"java": JAVA_TOOLCHAIN, "python": PYTHON_TOOLCHAIN}


def toolchain_of(language: Language) -> Toolchain:
    if key_of(language) not in TOOLCHAINS:
        raise UserError(
            f"patches in {language.name} cannot be verified; set `verify: false`, or give the "
            "language an entry in code/builds/registry.py"
        )
    return TOOLCHAINS[key_of(language)]


def fetch_builds(sources: Sources, keys: BuildKeys, cache: Path, trees: Iterable[str]) -> None:
    """Get every tool and library that these trees of the history need."""
    toolchain_of(sources.language).fetch(sources, keys, cache, trees)


def open_workshop(
    sources: Sources, keys: BuildKeys, limits: TestLimits, cache: Path
) -> AbstractContextManager[Workshop]:
    return toolchain_of(sources.language).open(sources, keys, limits, cache)
