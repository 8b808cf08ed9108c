"""Turning attempts into trees, and assessing them. Humans and models take the same path."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from posixpath import dirname
from typing import Any, NamedTuple

from agentdebt.code.assessment import changed_lines, status_columns, why_broken, why_empty
from agentdebt.code.sources import Sources
from agentdebt.code.touched import Touch, Touched, touched
from agentdebt.core.git.apply import UnappliableError, apply_exactly, apply_patch
from agentdebt.core.git.command import GitError
from agentdebt.core.git.encoding_repair import repair_tree
from agentdebt.core.git.limits import LARGEST_PATCH, MB, TOO_LARGE
from agentdebt.core.git.store import Store
from agentdebt.core.ledger.attempts import PATCH, AttemptLedger
from agentdebt.core.runtime.progress import counted
from agentdebt.core.runtime.user_messages import UserError, warn
from agentdebt.core.tables.table import Row
from agentdebt.replay.patches.reading import parent_of
from agentdebt.replay.patches.recorded import describe
from agentdebt.replay.patches.similarity import similarity
from agentdebt.replay.patches.unit_tests import unit_test_pair
from agentdebt.replay.tables.stages import ASSESSMENT, CHANGED_LINES, LIVE


class Attempt(NamedTuple):
    """What an author left for a task: a tree; or, without one, the status that says why."""

    tree: str | None
    status: str | None = None
    detail: str | None = None
    live: Mapping[str, Any] = {}  # the columns of a live attempt
    parent: str | None = None  # the tree that the author started from, if it is not the task's base


NOT_ATTEMPTED = Attempt(None, "missing", "not attempted yet")
NO_TOOLCHAIN = Attempt(None, "missing", "not attempted, since the task has no toolchain")
_ENTITY_COLUMNS = "level", "entity", "path", "role", "package", "root"
_NULL_PATCH = "null patch"
_OVER_THE_LIMIT = f"the patch is over {LARGEST_PATCH // MB} MB"


@dataclass
class Assessment:
    """The rows that one author's patches give to the tables with these names."""

    patches: list[Row] = field(default_factory=list)
    entities: list[Row] = field(default_factory=list)
    entities_by_lines: list[Row] = field(default_factory=list)
    unparsable: list[Row] = field(default_factory=list)

    def write(self, files: Mapping[str, str]) -> None:
        for name, table in ASSESSMENT.items():
            table.write(getattr(self, name), files[name])


def recorded_attempt(sources: Sources, task: Row, predictions: Mapping[str, Row]) -> Attempt:
    """Apply a task's prediction, if there is one. `predictions` is by issue in lower case."""
    prediction = predictions.get(task["issue"].lower())
    if prediction is None or prediction["problem"]:
        return Attempt(None, "missing", describe(prediction) if prediction else None)
    if len(prediction["patch"]) > LARGEST_PATCH:
        return _too_large(task, _OVER_THE_LIMIT)
    if not prediction["patch"].strip():
        return Attempt(task["base_tree"], detail=_NULL_PATCH)
    patch, suffixes = prediction["patch"].encode(), sources.language.suffixes
    try:
        tree, forgiven = apply_patch(sources.store, task["base_tree"], patch, suffixes=suffixes)
    except UnappliableError as error:
        return Attempt(None, "unappliable", f"{prediction['place']}: {error}")
    return Attempt(tree, detail="; ".join(forgiven) or None)


def live_attempt(
    store: Store, task: Row, ledger: AttemptLedger, key: str | None, start: str | None = None
) -> Attempt:
    """Return the attempt that the ledger holds under a key, checked against its own summary.

    `start` is the tree that it started from, if that is not the task's base.
    """
    if not key:
        return NOT_ATTEMPTED
    summary, patch = ledger.summary(key), ledger.read(key, PATCH, most=LARGEST_PATCH)
    live = {name: summary.get(name) for name in LIVE}
    if len(patch) > LARGEST_PATCH:
        return _too_large(task, _OVER_THE_LIMIT)._replace(live=live)
    try:
        tree = apply_exactly(store, start or task["base_tree"], patch)
    except GitError:
        tree = None
    if (tree, key) != (summary["tree"], summary["key"]):
        raise UserError(
            f"{ledger.file(key)} is edited, or results/ is out of date; delete results/"
        )
    detail = f"left out: {', '.join(summary['left_out'][:5])}" if summary["left_out"] else None
    return Attempt(tree, detail=detail, live=live)


def assess(
    sources: Sources, attempts: Iterable[tuple[Row, Attempt]], beside_human: bool = False
) -> Assessment:
    """Compare each task's attempt with its parent tree, for its status, size and entities.

    `beside_human` is for a model's attempts. It repairs their encoding with the help of the human's
    tree, and measures their similarity to the human's patch.
    """
    result = Assessment()
    for task, attempt in counted(attempts, "patches assessed"):
        issue = {"issue": task["issue"]}
        parent = parent_of(task, attempt._asdict())
        if beside_human:
            attempt = _repair_encoding(sources.store, parent, task, attempt)
        changes = sources.changes(parent, attempt.tree) if attempt.tree else []
        if excess := sources.excess(changes):
            attempt = _too_large(task, excess)._replace(live=attempt.live, parent=parent)
        patch = issue | attempt._asdict() | dict(attempt.live)
        result.patches.append(patch)
        if attempt.tree is None:
            continue
        found = touched(sources, changes)
        result.entities += (issue | row for row in _entities(found.by_tokens))
        result.entities_by_lines += (issue | row for row in _entities(found.by_lines))
        result.unparsable += (issue | row for row in _refused(found))
        patch |= status_columns(found) | unit_test_pair(sources, parent, changes)
        if patch["status"] == "broken":
            patch["detail"] = _cause_first(why_broken(found), attempt.detail)
        elif patch["status"] == "empty" and attempt.detail != _NULL_PATCH:
            cause = why_empty(sources, parent, attempt.tree, changes, found)
            patch["detail"] = _cause_first(cause, attempt.detail)
        counts = sources.store.line_counts(parent, attempt.tree, *sources.language.suffixes)
        added = {path: lines for path, (lines, _) in counts.items()}
        written = [change.after for change in changes if change.after]
        scratch = [source for source in written if source.role == "scratch"]
        patch["added_lines"] = sum(added.get(source.path, 0) for source in written)
        patch["scratch_lines"] = sum(added.get(source.path, 0) for source in scratch)
        patch["scratch_files"] = len(scratch)
        for scope, column in CHANGED_LINES.items():
            patch[column] = sum(changed_lines(sources, c, counts, scope) for c in changes)
        if beside_human:
            human = sources.changes(task["base_tree"], task["human_tree"])
            patch["similarity"] = similarity(sources, changes, human)
    return result


def _cause_first(cause: str, notes: str | None) -> str:
    """Join a status's cause with the notes on applying the patch, which must not pass for it."""
    return f"{cause}; apart from that, {notes}" if notes else cause


def _refused(found: Touched) -> Iterator[Row]:
    for change, refusal in found.refused.items():
        yield from (refusal._asdict() | {"path": path} for path in {s.path for s in change.sides})


def _repair_encoding(store: Store, parent: str, task: Row, attempt: Attempt) -> Attempt:
    """Put back the letters that are not UTF-8, where the agent's tool has spoiled them."""
    left = attempt.tree
    tree = left and repair_tree(store, parent, left, task["human_tree"], task["base_tree"])
    if tree == left:
        return attempt
    details = attempt.detail, "letters that are not UTF-8 put back"
    return attempt._replace(tree=tree, detail="; ".join(filter(None, details)))


def live_attempts(
    store: Store,
    tasks: Iterable[Row],
    ledger: AttemptLedger,
    keys: Mapping[str, str],
    lacking: Container[str],
) -> Iterator[Attempt]:
    """Yield each task's attempt. `keys` are by issue, and `lacking` has those without a kit."""
    for task in tasks:
        key = keys.get(task["issue"])
        is_barred = not key and task["issue"] in lacking
        yield NO_TOOLCHAIN if is_barred else live_attempt(store, task, ledger, key)


def _too_large(task: Row, why: str) -> Attempt:
    """Warn of a patch that is too large to read. It counts as missing, and not as a failure."""
    warn(f"a patch for {task['issue']} counts as missing: {why}")
    return Attempt(None, "missing", f"{TOO_LARGE}: {why}")


def _entities(touches: set[Touch]) -> Iterator[Row]:
    distinct = {
        (level, entity, dirname(path) if level == "package" else path, role): (owner.package, root)
        for owner, path, role, root in sorted(touches, key=lambda touch: touch.root)
        for level, entity in owner.entities()
    }
    for key, values in distinct.items():
        yield dict(zip(_ENTITY_COLUMNS, key + values, strict=True))
