"""Reading comments from files in crc-py-dataset's format."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from agentdebt.core.io.cells import YES, term, whole
from agentdebt.core.io.dates import Dates, date_cell
from agentdebt.core.io.records import Record, field_name, read_records
from agentdebt.core.runtime.user_messages import UserError, warn
from agentdebt.review.comment import Comment, tidy
from agentdebt.review.config import CorpusFile
from agentdebt.review.tables import GIVEN, MODEL_LABELLED, TAXONOMY

# Its `enriched` holds the comment beside the code, and is never read.
_NEEDED = "code", "comment", "repo", "pr_number"
_DATES = "comment_created_at", "created_at"
_CATEGORY_OF = {own: category for category in TAXONOMY for own in TAXONOMY[category]}
# Thirty rows of the published file name repositories that look made up. By id and pull request:
_INVENTED = {(1000 * (n + 2) + i, 100 * n + i) for n in (1, 2, 3) for i in range(1, 11)}


def read_comments(file: Path, source: CorpusFile) -> Iterator[Comment | str]:
    """Yield each row's comment, or the reason why the row is dropped."""

    def spellings() -> Iterator[str]:
        return filter(None, (date_cell(row, *_DATES) for row in read_records(file, _NEEDED)))

    dates, contradictions = Dates(source.date_order, spellings), []
    record = None
    for position, record in enumerate(read_records(file, _NEEDED)):
        if not position and (lacking := [n for n in _NEEDED if n not in record.fields]):
            raise UserError(
                f"{file}: review comments need {', '.join(_NEEDED)}, and {record.position} lacks "
                f"{', '.join(lacking)}; it has {', '.join(record.columns)}"
            )
        number, pull = whole(record, "comment_id"), whole(record, "pr_number")
        created = dates.read(record, "created", _DATES)
        if (number, pull) in _INVENTED and created and created.year == 2024:
            yield "invented"
            continue
        if pull is None or not record.word("repo"):
            raise record.error("the folds need each comment's `repo` and `pr_number`; add them")
        subcategory = _spelt(record, "subcategory", list(_CATEGORY_OF))
        category = _spelt(record, "category", list(TAXONOMY)) or _CATEGORY_OF.get(subcategory or "")
        if subcategory and _CATEGORY_OF[subcategory] != category:
            contradictions.append(record.position)
            subcategory = None
        comment = Comment(
            record.word("file_path") or "",
            hunk=tidy(record.text("code")),
            text=tidy(record.text("comment")),
            repository="/".join(filter(None, map(record.word, ("owner", "repo")))).lower(),
            pull_request=pull,
            created=created,
            category=category,
            subcategory=subcategory,
            labelled_by=category and (MODEL_LABELLED if source.model_labelled else GIVEN),
            synthetic=(record.word("synthetic") or "").lower() in YES,
        )
        yield replace(comment, id=f"{comment.pull}/{number or comment.digest[:16]}")
    if record is None:
        warn(f"{file} holds no comments; check that it was saved whole")
    if contradictions:
        warn(
            f"{file}: {len(contradictions)} rows have a subcategory of another category (the first "
            f"is {contradictions[0]}); their category stands, and their subcategory is left out"
        )


def _spelt(record: Record, name: str, known: list[str]) -> str | None:
    """Return the known label that a field means, whatever its case, separators or plural."""
    if (cell := term(record, name)) is None:
        return None
    spellings = {field_name(label).removesuffix("s"): label for label in known}
    if found := spellings.get(field_name(cell).removesuffix("s")):
        return found
    raise record.error(f"`{cell[:40]}` is no {name}; write one of {', '.join(known)}, or nothing")
