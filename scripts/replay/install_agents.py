"""Install what live attempts need, ahead of the jobs that make them."""

from snakemake.iocontainers import Snakemake

from agentdebt.core.runtime import tools
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.attempts import opencode

snakemake: Snakemake

with job(snakemake):
    tools.install(snakemake.params.sandbox)
    if "opencode" in snakemake.params.agents:
        opencode.install()
