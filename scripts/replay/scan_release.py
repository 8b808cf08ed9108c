"""Scan one release with one tool, or all of a project's."""

from agentdebt.code.analyzers.scanners.jobs import open_survey, save
from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.replay.tables.stages import TAGS
from agentdebt.replay.tasks.releases import releases_among

given, params, wildcards = snakemake.input, snakemake.params, snakemake.wildcards
with job(snakemake), open_survey(wildcards.project, wildcards.analyzer, given, params) as survey:
    releases = {str(row["position"]): row for row in releases_among(TAGS.rows(given.tags))}
    for position in counted(
        [wildcards.position] if wildcards.get("position") else releases, "releases scanned"
    ):
        survey.release(releases[position])
    save(survey, snakemake.output[0])
