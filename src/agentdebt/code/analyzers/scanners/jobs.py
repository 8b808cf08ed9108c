"""What the jobs of a whole-repository tool share: their start, and the files between them."""

import gzip
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.report import Report, as_json
from agentdebt.code.analyzers.scanners.files import ScannedFiles
from agentdebt.code.analyzers.scanners.imported import NO_EXPORT
from agentdebt.code.analyzers.scanners.loading import open_tool, require_as_noted
from agentdebt.code.analyzers.scanners.scan_states import ScanJob
from agentdebt.code.analyzers.states import Measurements, warn_of_skipped
from agentdebt.code.analyzers.tables import BY_PATCH
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime import user_messages
from agentdebt.core.runtime.processes import end_tidily
from agentdebt.core.tables.table import Row


@contextmanager
def open_scan_job(
    project: str, analyzer: str, given: Mapping[str, str], params: Mapping[str, Any]
) -> Iterator[ScanJob]:
    """Start a job's scans, given the inputs and the parameters of its rule in scan.smk."""
    end_tidily()  # so that no project is left on a user's server
    tool = open_tool(analyzer, params["section"])
    require_as_noted(analyzer, tool.settings, Path(given["settings"]))
    metrics = read_catalogue(params["catalogue"], [analyzer])
    with open_sources(given["store"], params["roles"]) as sources:
        yield ScanJob(project, tool.report, ScannedFiles(sources), metrics)
        sources.store.pack()


def save(scan_job: ScanJob, file: str) -> None:
    """Write the job's rows to a file, for `gather`."""
    Path(file).write_bytes(gzip.compress(json.dumps(scan_job.rows()).encode(), mtime=0))


def as_document(scan_job: ScanJob, reports: Mapping[str, Report | None]) -> dict[str, Any]:
    """Return the rows of a job that scanned one patch, with the reports in the tool's own names."""
    rows = scan_job.rows()
    document: dict[str, Any] = {}
    for name, table in zip(("metrics", "entities", "findings"), BY_PATCH, strict=True):
        columns = BY_PATCH[table].columns
        document[name] = [{key: row[key] for key in columns} for row in rows.get(table, [])]
    return document | {side: report and as_json([report]) for side, report in reports.items()}


def gather(project: str, analyzer: str, files: Iterable[str]) -> tuple[Measurements, list[Row]]:
    """Join what a project's jobs saved, and warn of failures.

    The second value is the rows of the table `unmeasured`.
    """
    measured = Measurements()
    unmeasured: dict[tuple[str, str], Row] = {}
    failures: dict[str, str] = {}
    for file in files:
        rows = json.loads(gzip.decompress(Path(file).read_bytes()))
        for table in BY_PATCH:
            for row in rows.get(table, []):
                measured.rows_of(table, row["model"]).extend([row])
        measured.releases += rows.get("releases", [])
        unmeasured |= {(row["path"], row["blob"]): row for row in rows["unmeasured"]}
        failures |= {row["state"]: row["reason"] for row in rows.get("failures", [])}
    if failures:
        state, reason = next(iter(failures.items()))
        remedy = (
            "The target `states` lists what to export, in each scope"
            if reason == NO_EXPORT
            else f"To try just those again, raise `{analyzer}.minutes`, or run with "
            "`--forcerun scanner`"
        )
        user_messages.warn(
            f"{project}: {analyzer} has no values for {len(failures)} of the states, such as "
            f"{state} ({reason}). {remedy}"
        )
    warn_of_skipped(project, analyzer, unmeasured.values())
    return measured, list(unmeasured.values())
