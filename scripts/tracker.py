"""Read a project's issues from its tracker, or from the pages fetched before."""

from pathlib import Path

from pydantic import TypeAdapter
from snakemake.iocontainers import Snakemake

from agentdebt.config.trackers import GitHub, Jira
from agentdebt.jobs import job
from agentdebt.trackers.collect import write_issues
from agentdebt.trackers.tracker import read_tracker

snakemake: Snakemake

with job(snakemake):
    settings = TypeAdapter[Jira | GitHub](Jira | GitHub).validate_python(snakemake.params.settings)
    issues = read_tracker(settings, Path(snakemake.params.snapshot))
    write_issues(issues, settings.source, snakemake.output[0])
