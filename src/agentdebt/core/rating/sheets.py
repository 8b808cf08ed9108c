"""The CSV sheets that raters fill in."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from agentdebt.core.io.records import CSV_SUFFIXES, Record, read_records
from agentdebt.core.rating.config import ADJUDICATION
from agentdebt.core.rating.consensus import Labels, consensus
from agentdebt.core.rating.items import COLUMNS, VIEW_ID, RatingQuestion, View, sheet_name
from agentdebt.core.rating.ownership import refuse_copies, sheets_by_rater
from agentdebt.core.runtime.user_messages import UserError, warn

FORMAT = "1"  # A sheet without a column `format` has this one.


def write_blank(question: RatingQuestion, rater: str, views: Iterable[str], folder: Path) -> None:
    """Write a rater's blank sheet, with a row for each view."""
    rows = [",".join(COLUMNS), *(f"{view},,,{rater},{question.name}" for view in views)]
    (folder / sheet_name(question.name, rater)).write_text("".join(f"{row}\n" for row in rows))


def refuse_filled(handouts: Path, labels: Path) -> None:
    """Stop if a sheet among the handouts has answers, since a run overwrites and removes those."""
    for file in files_in(handouts):
        if file.suffix.lower() in CSV_SUFFIXES and _is_filled(file):
            raise UserError(
                f"{file} has been filled in, and a run may overwrite it; move it to {labels}"
            )


def _is_filled(sheet: Path) -> bool:
    """Say whether a sheet has an answer or a note. An unreadable one counts as filled."""
    try:
        return any(row.get("answer", "note") for row in read_records(sheet, COLUMNS))
    except UserError:
        return True


def files_in(folder: Path) -> list[Path]:
    """List a folder's files, except hidden ones and an office program's lock files."""
    return sorted(file for file in folder.glob("*") if not file.name.startswith((".", "~$")))


def read_sheets(
    files: Iterable[Path],
    raters: Sequence[str],
    question: RatingQuestion,
    views: Mapping[str, View],
    seed: int,
) -> Labels:
    """Return the labels of every rater and of adjudication, read from the filled sheets."""
    sheets = sheets_by_rater(files, [*raters, ADJUDICATION], question.name)
    labels = {rater: read_labels(own, question.answers, views) for rater, own in sheets.items()}
    refuse_copies(sheets, labels, views, seed)
    if idle := [c for c in labels[ADJUDICATION] if not consensus(c, labels, raters).raters_differ]:
        warn(
            f"{sheets[ADJUDICATION][0]}: {len(idle)} of its answers are not used, since the raters "
            f"agree or have not all answered (the first is {idle[0]})"
        )
    return labels


def read_labels(
    files: Iterable[Path], answers: Collection[str], views: Mapping[str, View]
) -> dict[str, str]:
    """Return one rater's labels by item, and refuse two different answers to one item."""
    given: dict[str, tuple[str, Record]] = {}
    for file in files:
        rows = list(_answered(file, answers))
        for view, answer, row in ((views[i], a, row) for i, a, row in rows if i in views):
            label, first = given.setdefault(view.item, (view.labels[answer], row))
            if label != view.labels[answer]:
                raise row.error(f"{first.place} answers {view.item} differently; keep one answer")
        if strays := [row for view, _, row in rows if view not in views]:
            warn(
                f"{file}: {len(strays)} of its {len(rows)} answers are not used, since their cases "
                f"are not in the sample (the first is on {strays[0].position}); keep them, as "
                "they count again if those are drawn"
            )
        if not rows:
            warn(f"{file} has no answers; fill in its column `answer`")
    return {item: label for item, (label, _) in given.items()}


def _answered(file: Path, answers: Collection[str]) -> Iterator[tuple[str, str, Record]]:
    spelt = {_plain(answer): answer for answer in answers}
    for row in read_records(file, COLUMNS):
        if not {"case", "answer"} <= row.fields.keys():
            raise UserError(
                f"{file}: a sheet needs the columns `case` and `answer`, and this one has "
                f"{', '.join(row.columns)}; restore its first row"
            )
        if row.word("format") not in (None, FORMAT):
            raise UserError(f"{file} was written by a later agentdebt; upgrade this one")
        view, answer = (row.word("case") or "").lower(), row.word("answer")
        if not answer:
            continue
        if not VIEW_ID.fullmatch(view):
            problem = f"`{view}` is not a case's id" if view else "this answer names no case"
            raise row.error(f"{problem}; copy the id from the rater's page")
        if _plain(answer) not in spelt:
            raise row.error(f"`{answer}` is not an answer; write one of {', '.join(answers)}")
        yield view, spelt[_plain(answer)], row


def _plain(answer: str) -> str:
    """Normalize an answer's spelling. pandas writes the score 7 as 7.0 in a column with gaps."""
    return re.sub(r"[\s_-]+", " ", answer.lower()).removesuffix(".0")
