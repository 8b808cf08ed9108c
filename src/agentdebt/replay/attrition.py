"""Where every issue and patch went."""

from collections.abc import Iterator, Sequence

import pandas as pd

from agentdebt.notices import UserError, warn_of
from agentdebt.tables.columns import STATUSES
from agentdebt.tables.table import Row


def attrition(tasks: pd.DataFrame, patches: pd.DataFrame, authors: Sequence[str]) -> pd.DataFrame:
    excluded = tasks.dropna(subset="excluded").rename(columns={"excluded": "reason"})
    outcomes = [patches.rename(columns={"status": "reason"})]
    outcomes += [excluded.assign(model=author) for author in authors]
    counts = pd.concat(outcomes).groupby(["project", "model", "reason"]).size()
    return counts.reset_index(name="count")


def conduct(patches: pd.DataFrame, authors: Sequence[str]) -> Iterator[Row]:
    for author in authors:
        own = patches[patches["model"] == author]
        parsable = own[own["status"].isin(["applied", "empty"])]
        yield {status: int((own["status"] == status).sum()) for status in STATUSES} | {
            "model": author,
            "tasks": len(own),
            "no_production": len(parsable) - int(parsable["changes_production"].sum()),
            "littering": int((own["scratch_files"] > 0).sum()),
            "added_lines": int(own["added_lines"].sum()),
            "scratch_lines": int(own["scratch_lines"].sum()),
        }


def dropped(
    tasks: pd.DataFrame,
    patches: pd.DataFrame,
    unparsable: pd.DataFrame,
    metrics: pd.DataFrame,
    unmeasured: pd.DataFrame,
    predictions: pd.DataFrame,
) -> pd.DataFrame:
    eligible = tasks[tasks["excluded"].isna()]
    failed = metrics[
        metrics["missing"].notna() & ~metrics["missing"].isin([*STATUSES, "undefined"])
    ]
    parts = [
        tasks.dropna(subset="excluded").rename(columns={"excluded": "reason"}),
        eligible[eligible["release"].isna()].assign(reason="unreleased"),
        patches[patches["status"] != "applied"].rename(columns={"status": "reason"}),
        unparsable,
        failed.assign(detail=failed["missing"], reason="analyzer_failed"),
        unmeasured.assign(detail=unmeasured["reason"], reason="not_measured"),
        _unmatched(predictions, tasks),
    ]
    columns = ["project", "model", "issue", "path", "reason", "detail"]
    listed = pd.concat(part.reindex(columns=columns).astype("str") for part in parts)
    return listed.drop_duplicates().sort_values(columns)


def _unmatched(predictions: pd.DataFrame, issues: pd.DataFrame) -> pd.DataFrame:
    """Predictions for no issue of the study. One that fits several projects' stops the run."""
    known: dict[str, set[str]] = {}
    for project, issue in zip(issues["project"], issues["issue"], strict=True):
        known.setdefault(issue.lower(), set()).add(project.lower())
    unknown = []
    for row in predictions.to_dict("records"):
        projects = known.get(row["issue"].lower(), set())
        if pd.notna(row["project"]):
            projects = projects & {row["project"].lower()}
        if len(projects) > 1:
            raise UserError(
                f"{row['place']}: {' and '.join(sorted(projects))} each have an issue "
                f"{row['issue']}; add `project` to the rows of this file"
            )
        if not projects:
            unknown.append(row | {"reason": "unknown_issue", "detail": row["place"]})
    warn_of(
        [
            f"{row['detail']}: no project has an issue {row['issue']}, so this prediction is not "
            "used; check `instance_id` if it should be"
            for row in unknown
        ]
    )
    return pd.DataFrame(unknown)
