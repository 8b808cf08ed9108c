"""RQ1: did the model touch the entities that the human did?"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field

from agentdebt.agents.patches import Assessment
from agentdebt.analyzers.facts import Analyzer, Facts
from agentdebt.analyzers.names import Names
from agentdebt.analyzers.terms import Terms
from agentdebt.config.schema import HUMAN
from agentdebt.java.outline import LEVELS
from agentdebt.java.roles import SCOPES
from agentdebt.java.sources import Source, Sources
from agentdebt.progress import counted
from agentdebt.replay.search import Hit, MethodIndex
from agentdebt.stats.confusion import Confusion
from agentdebt.tables.columns import BM25, BM25_METHODS
from agentdebt.tables.table import Row

Declared = dict[str, Counter[str]]  # by level, with the number of files that declare each


@dataclass
class _Patch:
    status: str
    by_tokens: list[Row] = field(default_factory=list)
    by_lines: list[Row] = field(default_factory=list)
    unparsable: set[str] = field(default_factory=set)


def score_localization(
    sources: Sources,
    facts_of: Callable[[Iterable[str], Analyzer], Mapping[str, Facts]],
    tasks: list[Row],
    texts: Mapping[str, str],
    assessments: Mapping[str, Assessment],
) -> Iterator[Row]:
    """A row per task, model, level, scope and variant; none where the patch is missing.

    The search for each issue's text is scored as one more model.
    """
    patches = {model: _by_issue(assessment) for model, assessment in assessments.items()}
    humans = patches.pop(HUMAN)
    trees = {task["base_tree"] for task in tasks}
    blobs = {source.blob for tree in trees for source in sources.of(tree)}
    index = MethodIndex(facts_of(blobs, Terms()))
    names = dict(facts_of(blobs, Names()))
    for task in counted(tasks, "tasks scored"):
        issue, base = task["issue"], sources.of(task["base_tree"])
        human = humans[issue]
        agents = {model: own[issue] for model, own in patches.items()}
        search = index.searcher(texts[issue])
        for scope, roles in SCOPES.items():
            files = {source.path: source for source in base if source.role in roles}
            agents[BM25] = _as_patch(search(list(files.values()), BM25_METHODS))
            declared = _count(files.values(), names)
            for model, agent in agents.items():
                if agent.status == "missing":
                    continue
                for variant, dropped, reference, predicted in _variants(human, agent):
                    hidden = _count((files[path] for path in dropped & files.keys()), names)
                    for level in LEVELS:
                        confusion = _confusion(
                            _entities(reference, level, roles),
                            _entities(predicted, level, roles),
                            declared[level],
                            hidden[level],
                        )
                        yield (
                            {"issue": issue, "model": model, "level": level, "scope": scope}
                            | {"variant": variant, "missing": confusion.why_undefined()}
                            | confusion.scores()
                            | asdict(confusion)
                        )


def _as_patch(hits: list[Hit]) -> _Patch:
    touched = [
        {"level": level, "entity": entity, "package": hit.method.package} | file._asdict()
        for hit in hits
        for file in hit.files
        for level, entity in hit.method.entities()
    ]
    return _Patch("applied", touched)


def _variants(human: _Patch, agent: _Patch) -> Iterator[tuple[str, set[str], list[Row], list[Row]]]:
    """Each with the files that it drops, and what is left of the two patches."""
    dropped = human.unparsable | agent.unparsable
    reference, predicted = (
        [row for row in patch.by_tokens if row["path"] not in dropped] for patch in (human, agent)
    )
    yield "registered", dropped, reference, predicted
    yield "by_lines", set(), human.by_tokens + human.by_lines, agent.by_tokens + agent.by_lines


def _entities(rows: list[Row], level: str, roles: tuple[str, ...]) -> set[str]:
    # Packages follow from their classes, so that a dropped file takes its package along.
    column, found_at = ("package", "class") if level == "package" else ("entity", level)
    return {row[column] for row in rows if row["level"] == found_at and row["role"] in roles}


def _confusion(
    reference: set[str], predicted: set[str], declared: Counter[str], hidden: Counter[str]
) -> Confusion:
    gone = {name for name, files in hidden.items() if files == declared[name]}
    not_negative = sum(name in declared for name in reference | predicted | gone)
    return Confusion(
        tp=len(reference & predicted),
        fp=len(predicted - reference),
        fn=len(reference - predicted),
        tn=len(declared) - not_negative,
    )


def _count(files: Iterable[Source], names: Mapping[str, Facts]) -> Declared:
    parsed = [facts for file in files if isinstance(facts := names[file.blob], dict)]
    return {level: Counter(name for facts in parsed for name in facts[level]) for level in LEVELS}


def _by_issue(assessment: Assessment) -> dict[str, _Patch]:
    patches = {row["issue"]: _Patch(row["status"]) for row in assessment.patches}
    for row in assessment.entities:
        patches[row["issue"]].by_tokens.append(row)
    for row in assessment.entities_by_lines:
        patches[row["issue"]].by_lines.append(row)
    for row in assessment.unparsable:
        patches[row["issue"]].unparsable.add(row["path"])
    return patches
