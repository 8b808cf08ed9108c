"""Install an environment of tools, and any agents, ahead of the jobs that use them."""

from agentdebt.core.runtime import tools
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.attempts.agent import pinned_agent

with job(snakemake):
    tools.install(snakemake.params.environment)
    for name in snakemake.params.get("agents", ()):
        pinned_agent(name).install()
