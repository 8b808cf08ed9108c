"""Install the analyzers' tools that some of the Field study's repositories need."""

from agentdebt.core.runtime.jobs import job
from agentdebt.field.debt.measure import install_tools
from agentdebt.field.repositories import repositories_of

params = snakemake.params
with job(snakemake):
    repositories = repositories_of(snakemake.input.aidev, **params.settings)
    install_tools(repositories, params.environments, params.source.get("language"))
