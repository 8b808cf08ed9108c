"""Clone some of the Field study's repositories, and ask GitHub about their pull requests."""

from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.field.repositories import repositories_of

with job(snakemake):
    repositories = repositories_of(snakemake.input.aidev, **snakemake.params.settings)
    for repository in counted(repositories, "repositories done"):
        repository.fetch()
