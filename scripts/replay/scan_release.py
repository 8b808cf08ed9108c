"""Scan one release with one tool, or all of a project's."""

from agentdebt.code.analyzers.scanners.jobs import open_scan_job, save
from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.replay.tables.stages import TAGS
from agentdebt.replay.tasks.releases import releases_among

given, params, wildcards = snakemake.input, snakemake.params, snakemake.wildcards
with job(snakemake), open_scan_job(wildcards.project, wildcards.analyzer, given, params) as scans:
    releases = {str(row["position"]): row for row in releases_among(TAGS.rows(given.tags))}
    for position in counted(
        [wildcards.position] if wildcards.get("position") else releases, "releases scanned"
    ):
        scans.release(releases[position])
    save(scans, snakemake.output[0])
