"""The verdicts on one project's patches, each found once for a tree and then kept in the cache."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from agentdebt.code.builds.config import BuildKeys, TestLimits
from agentdebt.code.builds.registry import open_workshop
from agentdebt.code.builds.workbench import CannotJudgeError, Trees
from agentdebt.code.builds.workshop import Workshop
from agentdebt.code.sources import Sources
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.runtime.user_messages import warn
from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.patches.reading import parent_of
from agentdebt.replay.verification import verdicts
from agentdebt.replay.verification.chained import StepJudge
from agentdebt.replay.verification.judge import TaskJudge
from agentdebt.replay.verification.kept import KeptVerdicts

VERSION = 2  # Raise it when the same trees and settings could get another verdict.
_LONGEST_DETAIL = 1000


class Settings(NamedTuple):
    depth: str  # the study's `verify`
    build: BuildKeys
    limits: TestLimits


class Verifier:
    def __init__(
        self, sources: Sources, workshop: Workshop, settings: Settings, cache: Path
    ) -> None:
        self._suffixes, roles = sources.language.suffixes, sources.globs.model_dump()
        self._store = sources.store
        self._workshop, self._depth, self._cache = workshop, settings.depth, cache
        keys = (own.model_dump(mode="json") for own in (settings.build, settings.limits))
        self._settings: list[object] = [VERSION, settings.depth, *keys, roles, workshop.no_sandbox]
        self._settings += workshop.identity

    def rows(self, task: Row, patches: Mapping[str, Row], listed: Sequence[str] = ()) -> list[Row]:
        """Return the human's row and each model's. `listed` is a benchmark's fail-to-pass tests.

        A chained patch names its `parent`.
        """
        trees = Trees(task["base_tree"], task["human_tree"])
        known = KeptVerdicts(self._cache, value_hash([self._settings, trees, list(listed)]))

        @cache
        def judge() -> TaskJudge | CannotJudgeError:
            try:
                bench = self._workshop.workbench(trees)
                own = TaskJudge(bench, trees, self._depth, listed, self._suffixes)
                own.recall(known.find(trees.human) or {})
                return own
            except CannotJudgeError as error:
                return error

        @cache
        def verdict_on(tree: str, parent: str) -> Row:
            key = tree if parent == trees.base else f"{parent}..{tree}"
            if kept := known.find(key):
                return kept
            if isinstance(own := judge(), CannotJudgeError):
                return {"verdict": verdicts.UNKNOWN, "detail": str(own)}
            own = own if parent == trees.base else StepJudge(own, self._store, parent)
            row = own.judge(tree)
            row["detail"] = row["detail"] and storable(row["detail"])
            if row["verdict"] != verdicts.UNKNOWN:  # Its cause may be gone by the next run.
                known.add(key, row)
            return row

        return [
            {"issue": task["issue"], "model": model}
            | (verdict_on(p["tree"], parent_of(task, p)) if p["tree"] else _without_a_tree(p))
            for model, p in {HUMAN: {"tree": trees.human}, **patches}.items()
        ]


@contextmanager
def open_verifier(sources: Sources, settings: Settings, cache: Path) -> Iterator[Verifier]:
    with open_workshop(sources, settings.build, settings.limits, cache) as workshop:
        if workshop.no_sandbox and settings.depth != "compile":
            warn(
                f"{workshop.no_sandbox}; patches are only compiled. Once `agentdebt doctor` finds "
                "a sandbox, run again with `--forcerun builds`"
            )
        yield Verifier(sources, workshop, settings, cache / "verdicts")


def _without_a_tree(patch: Row) -> Row:
    if patch["status"] == "unappliable":
        return {
            "verdict": verdicts.DOES_NOT_COMPILE,
            "compiles": False,
            "detail": "it does not apply",
        }
    return {"verdict": verdicts.UNKNOWN, "detail": "there is no patch"}


def storable(detail: str) -> str:
    """Return the start of a message, with any bytes of a path that are not UTF-8 as escapes."""
    return detail[:_LONGEST_DETAIL].encode(errors="backslashreplace").decode()
