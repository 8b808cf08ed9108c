"""Attempts that were made elsewhere, from a predictions file in SWE-bench's shape."""

from collections.abc import Iterable
from pathlib import Path

from agentdebt.core.io.records import Record, read_records
from agentdebt.core.runtime.user_messages import UserError, warn_of
from agentdebt.core.tables.table import Row


def read_predictions(file: Path) -> list[Row]:
    """Return a row for each prediction. One that cannot be used says why under `problem`."""
    predictions: dict[tuple[str, str], Row] = {}
    has_patches = False
    for record in read_records(file, ("instance_id", "model_patch")):
        has_patches |= "model_patch" in record.fields
        row = _prediction(record)
        first = predictions.setdefault((row["issue"].lower(), (row["project"] or "").lower()), row)
        if first["patch"] != row["patch"]:
            first["problem"] = f"{row['place']} gives another patch for the same issue; keep one"
    if not has_patches:
        raise UserError(
            f"{file}: no row has a `model_patch`; check the file and that key's spelling"
        )
    rows = list(predictions.values())
    warn_of([f"{describe(row)}. It counts as missing" for row in rows if row["problem"]])
    return rows


def by_issue(predictions: Iterable[Row], project: str) -> dict[str, Row]:
    """Return the predictions that may be this project's, by their issue in lower case."""
    fitting = (row for row in predictions if (row["project"] or project).lower() == project.lower())
    # Last, and so kept: a row that names the project.
    return {row["issue"].lower(): row for row in sorted(fitting, key=lambda r: bool(r["project"]))}


def describe(prediction: Row) -> str:
    """Return a prediction's problem, after its place in the file."""
    return f"{prediction['place']}: {prediction['problem']}"


def _prediction(record: Record) -> Row:
    problem = None
    if "model_patch" not in record.fields:
        problem = "the row has no `model_patch`; add it, as null if the model gave none"
    elif not isinstance(record.get("model_patch"), str | None):
        problem = "`model_patch` is neither text nor null; give the diff as one string"
    return {
        "issue": record.issue("instance_id"),
        "project": record.word("project"),
        "patch": record.text("model_patch") or "",
        "problem": problem,
        "place": record.place,
    }
