"""Deciding the four build-verify pairs by rule, without a model."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from agentdebt.code.pairs.files import CONFIGURATION, SOURCE, TEST, kind_of
from agentdebt.code.pairs.proposal import Proposal, test_of
from agentdebt.code.pairs.states import BUILD_ONLY, MATCHED, NOT_APPLICABLE, VERIFY_ONLY
from agentdebt.core.git.store import Store

_DEPLOYMENT = re.compile(
    r"(?:^|/)(?:Dockerfile|Procfile|(?:docker-)?compose[^/]*\.ya?ml$"
    r"|(?:deploy(?:ments?)?|k8s|helm|infra)/)|\.tf$"
)
_CROSS_CUTTING = 5  # folders with changed source
_BOUNDARY = re.compile(
    r"(?i)(?:^|/)(?:api|routes?|schemas?|migrations|interfaces?|openapi|swagger)[/.]"
    r"|\.(?:proto|graphql|thrift|d\.ts)$"
)
# A public declaration, by suffix. Only a removed or changed one counts: a new one breaks no caller.
_PUBLIC = {
    **dict.fromkeys((".js", ".jsx", ".mjs", ".ts", ".tsx", ".mts"), r"export "),
    ".java": r"[ \t]*public (?!.*=)",
    ".rs": r"[ \t]*pub (?:fn|trait|struct|enum) ",
    ".go": r"(?:type|func(?: \([^)\n]*\))?) [A-Z]",
}


class Decision(NamedTuple):
    state: str
    evidence: list[str]
    test_updated: bool | None = None  # of a matched module: whether the test is in the change


def decide(build: str | None, verify: str | None) -> Decision:
    """Return a pair's state, given the evidence for each half, or None where there is none."""
    state = (
        (MATCHED if verify else BUILD_ONLY) if build else VERIFY_ONLY if verify else NOT_APPLICABLE
    )
    halves = {"build": build, "verify": verify}
    return Decision(state, [f"{half}: {words}" for half, words in halves.items() if words])


def module_pair(change: Proposal, tests_in_tree: Callable[[], Iterable[str]]) -> Decision:
    """Decide whether the changed source has a test, in the change or else in the tree."""
    if not (sources := change.paths(SOURCE)):
        return decide(None, None)
    if tests := change.paths(TEST):
        return decide(sources[0], test_of(sources, tests) or tests[0])._replace(test_updated=True)
    if existing := test_of(sources, tests_in_tree()):
        subject = test_of([existing], sources)
        return decide(subject, f"{existing}, which is not updated")._replace(test_updated=False)
    return decide(sources[0], None)


def tests_in(store: Store, tree: str) -> list[str]:
    return [file.path for file in store.files(tree) if kind_of(file.path) == TEST]


def other_pairs(change: Proposal) -> dict[str, Decision]:
    """Decide the three pairs that a judge would decide, by our own rules in its place."""
    return {
        "requirement": decide(change.linked_issue, acceptance(change)),
        "system": decide(_system_change(change), change.test_at("system")),
        "architecture": decide(_boundary_change(change), change.test_at("integration")),
    }


def acceptance(change: Proposal) -> str | None:
    """Return the evidence that a change was accepted: an approving review or a system test."""
    return "a person's approving review" if change.approved else change.test_at("system")


def _system_change(change: Proposal) -> str | None:
    folders = {PurePosixPath(path).parent for path in change.paths(SOURCE)}
    spread = f"source in {len(folders)} folders" if len(folders) >= _CROSS_CUTTING else None
    return next(filter(_DEPLOYMENT.search, change.paths(SOURCE, CONFIGURATION)), spread)


def _boundary_change(change: Proposal) -> str | None:
    if path := next(filter(_BOUNDARY.search, change.paths(SOURCE, CONFIGURATION)), None):
        return path
    for file in (file for file in change.files if file.kind == SOURCE):
        public = _PUBLIC.get(PurePosixPath(file.path).suffix, "(?!)")
        added = {line[1:] for line in file.hunks.split("\n") if line.startswith("+")}
        if any(line not in added for line in re.findall(f"(?m)^-({public}.*)", file.hunks)):
            return f"a public declaration in {file.path}"
    return None
