"""Clone some of the Field study's repositories, and ask GitHub about their pull requests."""

from snakemake.iocontainers import Snakemake

from agentdebt.field.repositories import repositories_of
from agentdebt.jobs import job

snakemake: Snakemake

with job(snakemake):
    for repository in repositories_of(snakemake.input.aidev, **snakemake.params.settings):
        repository.fetch()
