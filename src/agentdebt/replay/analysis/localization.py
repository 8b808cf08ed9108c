"""RQ1: whether a model touched the entities that the human did."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from agentdebt.code.analyzers.facts import Facts
from agentdebt.code.analyzers.names import DeclaredNames
from agentdebt.code.analyzers.terms import Terms
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.outline import LEVELS
from agentdebt.code.places import entities_in
from agentdebt.code.roles import SCOPES
from agentdebt.code.sources import Sources
from agentdebt.code.unread import FILE_NOT_READ, UNPARSABLE, why_unknown
from agentdebt.core.runtime.progress import counted
from agentdebt.core.stats.confusion import Confusion
from agentdebt.core.tables.columns import BM25, BM25_METHODS
from agentdebt.core.tables.table import Row
from agentdebt.replay.analysis.candidates import Candidates
from agentdebt.replay.analysis.search import Hit, MethodIndex
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.patches.patches import Assessment
from agentdebt.replay.patches.reading import parent_of
from agentdebt.replay.tables.variants import REGISTERED


@dataclass
class _Touches:
    """A patch's row, with the entities that it touches and the files that could not be read."""

    patch: Row
    by_tokens: list[Row] = field(default_factory=list)
    by_lines: list[Row] = field(default_factory=list)
    unparsable: set[str] = field(default_factory=set)


class _Variant(NamedTuple):
    name: str
    placed: bool  # whether it tells apart entities of one name in two modules
    reference: list[Row]
    predicted: list[Row]
    dropped: set[str]  # files
    unread: list[Row]  # files without which nothing can be scored


def score_localization(
    sources: Sources,
    facts_of: Callable[..., Mapping[str, Facts]],
    tasks: list[Row],
    texts: Mapping[str, str],
    assessments: Mapping[str, Assessment],
) -> Iterator[Row]:
    """Yield a row per task, model, level, scope and variant, except for missing patches.

    The search for each issue's text is scored as one more model. It is fastest if the tasks come
    in the order of their bases, since only the files that differ between two are looked at.
    """
    patches = {model: _by_issue(assessment) for model, assessment in assessments.items()}
    humans, language = patches.pop(HUMAN), sources.language
    authors = [_by_parent(task, patches) for task in tasks]
    trees = [None, *(tree for own in authors for tree in own)]
    steps = [sources.difference(old, new) for old, new in pairwise(trees) if new]
    # With each file's versions together, they are parsed fastest.
    blobs = [file.blob for file in sorted({file for _, added in steps for file in added})]
    declaring = DeclaredNames(language)
    index = MethodIndex(facts_of(blobs, Terms(language), beside=[declaring]))
    candidates, route = Candidates(language, facts_of(blobs, declaring)), iter(steps)
    for task, by_parent in zip(counted(tasks, "tasks scored"), authors, strict=True):
        issue = task["issue"]
        for tree, agents in by_parent.items():
            candidates.update(*next(route))
            is_base = tree == task["base_tree"]
            found = _searched(index, texts[issue], candidates) if is_base else {}
            for scope in SCOPES:
                search = {BM25: _as_touches(language, found[scope])} if is_base else {}
                for model, agent in (agents | search).items():
                    key = {"issue": issue, "model": model, "scope": scope}
                    for variant in _variants(humans[issue], agent):
                        yield from (key | row for row in _scores(variant, scope, candidates))


def _by_parent(
    task: Row, patches: Mapping[str, Mapping[str, _Touches]]
) -> dict[str, dict[str, _Touches]]:
    """Return a task's patches by their parent trees, of which the base is first, and by model."""
    found: dict[str, dict[str, _Touches]] = {task["base_tree"]: {}}
    for model, own in patches.items():
        patch = own[task["issue"]]
        found.setdefault(parent_of(task, patch.patch), {})[model] = patch
    return found


def _searched(index: MethodIndex, text: str, candidates: Candidates) -> dict[str, list[Hit]]:
    """Return the search's hits in each scope. Scopes that have the same files share a search."""
    search, files = cache(index.searcher(text)), candidates.files()
    return {
        scope: search(tuple(file for file in files if file.role in roles), BM25_METHODS)
        for scope, roles in SCOPES.items()
    }


def _scores(variant: _Variant, scope: str, candidates: Candidates) -> Iterator[Row]:
    """Yield a variant's row for each level."""
    for level in LEVELS:
        key = {"variant": variant.name, "level": level}
        if why_unknown(variant.unread, SCOPES[scope]):
            yield key | {"missing": FILE_NOT_READ}
            continue
        reference, predicted = (
            entities_in(rows, level, SCOPES[scope], variant.placed)
            for rows in (variant.reference, variant.predicted)
        )
        confusion = Confusion(
            tp=len(reference & predicted),
            fp=len(predicted - reference),
            fn=len(reference - predicted),
            tn=candidates.others(
                scope, level, variant.placed, reference | predicted, variant.dropped
            ),
        )
        yield key | {"missing": confusion.why_undefined()} | confusion.scores() | vars(confusion)


def _as_touches(language: Language, hits: list[Hit]) -> _Touches:
    """Return the methods that a search found, as if a patch had touched them."""
    touched = [
        file._asdict()
        | {"level": level, "entity": language.named(entity, file.path)}
        | {"package": language.named(hit.method.package, file.path)}
        | {"root": language.source_root(file.path, hit.method.package)}
        for hit in hits
        for file in hit.files
        for level, entity in hit.method.entities()
    ]
    return _Touches({"status": "applied"}, touched)


def _variants(human: _Touches, agent: _Touches) -> Iterator[_Variant]:
    """Yield what each variant compares, or nothing if the agent's patch is missing.

    The protocol excludes a file with a syntax error. A valid file that cannot be read leaves the
    score unknown.
    """
    if agent.patch["status"] == "missing":
        return
    dropped = human.unparsable | agent.unparsable
    unread = [file for own in (human, agent) for file in own.patch.get("unread") or ()]
    reference, predicted = (
        [row for row in patch.by_tokens if row["path"] not in dropped] for patch in (human, agent)
    )
    beyond_us = [file for file in unread if file["cause"] != UNPARSABLE]
    yield _Variant(REGISTERED, False, reference, predicted, dropped, beyond_us)
    reference, predicted = (patch.by_tokens + patch.by_lines for patch in (human, agent))
    yield _Variant("by_lines", True, reference, predicted, set(), unread)


def _by_issue(assessment: Assessment) -> dict[str, _Touches]:
    patches = {row["issue"]: _Touches(row) for row in assessment.patches}
    for row in assessment.entities:
        patches[row["issue"]].by_tokens.append(row)
    for row in assessment.entities_by_lines:
        patches[row["issue"]].by_lines.append(row)
    for row in assessment.unparsable:
        patches[row["issue"]].unparsable.add(row["path"])
    return patches
