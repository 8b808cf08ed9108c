"""Who owns a repository's debt in each month, from one pass over its main line."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from agentdebt.code.analyzers.architecture.cochange import CoChanges
from agentdebt.code.analyzers.incremental_state import IncrementalState
from agentdebt.code.analyzers.states import Gauge
from agentdebt.code.sources import FileChange
from agentdebt.core.runtime.progress import counted
from agentdebt.core.tables.row_buffer import RowBuffer
from agentdebt.core.tables.table import Row
from agentdebt.field.debt.blame import Blame
from agentdebt.field.debt.lives import Lives, Owned
from agentdebt.field.debt.production import Production
from agentdebt.field.debt.steps import Step
from agentdebt.field.debt.tables import LIVES_PART, OWNERSHIP_PART


def trace(
    production: Production,
    steps: Sequence[Step],
    analyzers: Mapping[str, Gauge],
    observed: datetime,
    about: Row,
) -> tuple[RowBuffer, RowBuffer]:
    """Return the rows of the tables `ownership` and `lives`, each with the columns in `about`.

    If a step removes the last production file for good, the history ends just before it. The code
    has then most likely moved to another repository, and none of its debt was paid.
    """
    changes = [production.by_hand(production.changes(s.old, s.commit.tree)) for s in steps]
    production.compare(change for own in changes for change in own)
    kept = _steps_with_code(changes)
    end = steps[kept].time if kept < len(steps) else max(observed, steps[-1].time)
    blame, sources = Blame(production), production.sources
    unused = CoChanges(sources.store, sources.language.suffixes)
    followed = {
        name: Lives(IncrementalState(*own, unused), blame, production)
        for name, own in analyzers.items()
    }
    ownership, lives = RowBuffer(OWNERSHIP_PART), RowBuffer(LIVES_PART)
    for at in counted(range(kept), "steps followed"):
        step, is_last = steps[at], at + 1 == kept
        if changes[at]:
            blame.apply(changes[at], step.cohort)
        months = range(
            _month(step.time), _month(end) + 1 if is_last else _month(steps[at + 1].time)
        )
        for name, own in followed.items():
            shared = about | {"analyzer": name}
            lives.extend(own.apply(changes[at], step) if changes[at] else (), **shared)
            if months:
                ownership.extend(_rows(own.owned(), months), **shared, commit=step.commit.id)
            if is_last:
                lives.extend(own.present(end), **shared)
    return ownership, lives


def _steps_with_code(changes: Sequence[Sequence[FileChange]]) -> int:
    """Count the steps up to the last one that leaves any production file."""
    files = kept = 0
    for count, own in enumerate(changes, 1):
        files += sum(bool(new) - bool(old) for old, new in own)
        kept = count if files else kept
    return kept


def _month(time: datetime) -> int:
    return 12 * time.year + time.month - 1


def _rows(owned: Owned, months: range) -> Iterator[Row]:
    by_cohort: dict[str, Row] = defaultdict(lambda: {"lines": 0, "findings": 0, "introduced": 0})
    for (cohort, column), amount in owned.items():
        by_cohort[cohort][column] = amount if column == "findings" else round(amount)
    for month in months:
        name = f"{month // 12}-{month % 12 + 1:02}"
        yield from (own | {"month": name, "cohort": cohort} for cohort, own in by_cohort.items())
