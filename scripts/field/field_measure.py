"""Measure the pull requests and lone commits of some of the Field study's repositories."""

from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.field.measure import Rows, measure_repository
from agentdebt.field.repositories import repositories_of
from agentdebt.field.tables import COMMITS_PART, MEASURED_PART, REPOSITORIES_PART, SMELLY_LINES_PART

output, rows = snakemake.output, Rows()
with job(snakemake):
    repositories = repositories_of(snakemake.input.aidev, **snakemake.params.settings)
    for repository in counted(repositories, "repositories done"):
        measure_repository(repository, rows)
    MEASURED_PART.write(rows.pull_requests, output.pull_requests)
    COMMITS_PART.write(rows.commits, output.commits)
    SMELLY_LINES_PART.write(rows.smells, output.smells)
    REPOSITORIES_PART.write(rows.repositories, output.repositories)
