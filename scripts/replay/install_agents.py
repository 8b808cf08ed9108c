"""Install what live attempts need, ahead of the jobs that make them."""

from agentdebt.core.runtime import tools
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.attempts.agent import pinned_agent

with job(snakemake):
    tools.install(snakemake.params.sandbox)
    for name in snakemake.params.agents:
        pinned_agent(name).install()
