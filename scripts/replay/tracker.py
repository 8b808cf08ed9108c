"""Read a project's issues from its tracker, or from the pages fetched before."""

from pathlib import Path

from pydantic import TypeAdapter

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.issues.collect import write_issues
from agentdebt.replay.issues.config import TrackerKeys
from agentdebt.replay.issues.tracker import read_tracker

with job(snakemake):
    settings = TypeAdapter[TrackerKeys](TrackerKeys).validate_python(snakemake.params.settings)
    issues = read_tracker(settings, Path(snakemake.params.snapshot))
    write_issues(issues, settings.source, snakemake.output[0])
