"""Finding whose answers a sheet holds, so that none is credited to another rater or question."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, permutations
from pathlib import Path

from agentdebt.core.config.section import NAME
from agentdebt.core.io.records import CSV_SUFFIXES, Record, read_records
from agentdebt.core.rating.consensus import Labels
from agentdebt.core.rating.items import COLUMNS, View, place_in_order, sheet_name
from agentdebt.core.runtime.user_messages import UserError, warn

# Ten cases fall into a given order by chance only once in 3.6 million times.
_TELLING_ROWS = 10


def sheets_by_rater(
    files: Iterable[Path], raters: Sequence[str], question: str
) -> dict[str, list[Path]]:
    """Return each rater's sheets, going by file names and the column `rater`, which must agree.

    A rater may have several, such as `ann.csv` and `ann (2).csv`.
    """
    found: dict[str, list[Path]] = {rater.lower(): [] for rater in raters}
    for file in files:
        owner = None
        if file.suffix.lower() in CSV_SUFFIXES:
            owner = _owner(file, _named_for(file, list(found), question), question)
        if owner in found:
            found[owner].append(file)
        else:
            expected = ", ".join(sheet_name(question, rater) for rater in raters)
            warn(f"{file} is not read; if it holds answers, save it as one of {expected}")
    return {rater: found[rater.lower()] for rater in raters}


def refuse_copies(
    sheets: Mapping[str, list[Path]], labels: Labels, views: Mapping[str, View], seed: int
) -> None:
    """Stop if rows without a `rater` repeat another rater's answers, in that rater's order.

    Such rows are a whole copied sheet, or the end of a sheet into which the other's was loaded.
    """
    unsigned = {
        file: [
            (view, row)
            for row in _answered(file)
            if (view := views.get((row.word("case") or "").lower())) and not row.word("rater")
        ]
        for own in sheets.values()
        for file in own
    }
    for rater, other in permutations(sheets, 2):
        for file in sheets[rater]:
            places = [place_in_order(seed, other, view.id) for view, _ in unsigned[file]]
            breaks = (at for at, (one, next_) in enumerate(pairwise(places), 1) if one >= next_)
            end = unsigned[file][max(breaks, default=0) :]
            shared = [view.item for view, _ in end if view.item in labels[other]]
            is_alike = all(labels[rater][item] == labels[other][item] for item in shared)
            if is_alike and len(shared) >= _TELLING_ROWS:
                raise end[0][1].error(
                    f"from here on, this sheet has the answers of {other}, in the order of "
                    f"{other}'s page; remove them, or, if {rater} did give them, say so in a "
                    "column `rater`"
                )


def _named_for(file: Path, raters: Sequence[str], question: str) -> str | None:
    """Return the rater whom the file is named for. A download adds the question's name too."""
    name = start[0] if (start := re.match(NAME, file.stem.lower())) else ""
    candidates = name, name.rpartition(f".{question}")[0]
    return next((rater for rater in candidates if rater in raters), None)


def _owner(file: Path, owner: str | None, question: str) -> str | None:
    """Return the rater whom the file is named for, or else the one whom its rows name."""
    try:
        rows = _answered(file)
    except UserError:
        if owner:
            raise
        return None
    for row in rows:
        if (asked := (row.word("question") or question).lower()) != question:
            raise row.error(
                f"this answers the question `{asked}`, and the folder is for `{question}`; move "
                "the sheet to that question's folder"
            )
        signer = (row.word("rater") or "").lower() or owner
        if owner and signer != owner:
            raise row.error(
                f"{signer} gave this answer, in a sheet of {owner}'s; keep each rater's answers "
                "in files of their own name. If a rater has a new name, put it in the column "
                "`rater`"
            )
        owner = signer
    return owner


def _answered(file: Path) -> list[Record]:
    return [row for row in read_records(file, COLUMNS) if row.word("answer")]
