"""The CSV sheets that raters fill in."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from agentdebt.config.samples import ADJUDICATION
from agentdebt.config.section import NAME
from agentdebt.notices import UserError, warn
from agentdebt.rating.consensus import Labels, verdict
from agentdebt.rating.items import VIEW_ID, View
from agentdebt.records import CSV_SUFFIXES, Record, read_records

COLUMNS = ("case", "answer", "note")
FORMAT = "1"  # A sheet without a column `format` has this one.


def write_blank(views: Iterable[str], file: Path) -> None:
    rows = [",".join(COLUMNS), *(f"{view},," for view in views)]
    file.write_text("".join(f"{row}\n" for row in rows))


def refuse_filled(blanks: Iterable[Path], folder: Path) -> None:
    """A blank sheet is a rule's output, so one that was filled in where it lay is in danger."""
    for blank in filter(Path.exists, blanks):
        try:
            is_filled = any(row.get(*COLUMNS[1:]) for row in read_records(blank, COLUMNS))
        except UserError:
            is_filled = True
        if is_filled:
            raise UserError(
                f"{blank} has been filled in, and a run may overwrite it; move it to {folder}"
            )


def files_in(folder: Path) -> list[Path]:
    """Without hidden files, nor those by which an office program locks an open one."""
    return sorted(file for file in folder.glob("*") if not file.name.startswith((".", "~$")))


def sheets_by_rater(files: Iterable[Path], raters: Sequence[str]) -> dict[str, list[Path]]:
    """A rater may have several, such as `ann.csv` and `ann (2).csv`."""
    found: dict[str, list[Path]] = {rater.lower(): [] for rater in raters}
    for file in files:
        name = re.match(NAME, file.stem.lower())
        if name and name[0] in found and file.suffix.lower() in CSV_SUFFIXES:
            found[name[0]].append(file)
        else:
            expected = ", ".join(f"{rater}.csv" for rater in raters)
            warn(f"{file} is not read; if it holds answers, save it as one of {expected}")
    return {rater: found[rater.lower()] for rater in raters}


def read_sheets(
    files: Iterable[Path],
    raters: Sequence[str],
    answers: Collection[str],
    views: Mapping[str, View],
) -> Labels:
    sheets = sheets_by_rater(files, [*raters, ADJUDICATION])
    labels = {rater: read_labels(own, answers, views) for rater, own in sheets.items()}
    if idle := [c for c in labels[ADJUDICATION] if not verdict(c, labels, raters).raters_differ]:
        warn(
            f"{sheets[ADJUDICATION][0]}: {len(idle)} of its answers are not used, since the raters "
            f"agree or have not all answered (the first is {idle[0]})"
        )
    return labels


def read_labels(
    files: Iterable[Path], answers: Collection[str], views: Mapping[str, View]
) -> dict[str, str]:
    """One rater's, by item."""
    given: dict[str, tuple[str, Record]] = {}
    for file in files:
        rows = list(_answered(file, answers))
        for view, answer, row in ((views[i], a, row) for i, a, row in rows if i in views):
            label, first = given.setdefault(view.item, (view.labels[answer], row))
            if label != view.labels[answer]:
                raise row.error(f"{first.place} answers {view.item} otherwise; keep one answer")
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
    return re.sub(r"[\s_-]+", " ", answer.lower())
