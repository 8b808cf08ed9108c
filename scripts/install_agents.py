"""Install what live attempts need, ahead of the jobs that make them."""

from snakemake.iocontainers import Snakemake

from agentdebt import tools
from agentdebt.agents.live import opencode
from agentdebt.jobs import job

snakemake: Snakemake

with job(snakemake):
    tools.install(snakemake.params.sandbox)
    if "opencode" in snakemake.params.agents:
        opencode.install()
