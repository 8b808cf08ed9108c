"""Install an outside tool ahead of the jobs that use it."""

from snakemake.iocontainers import Snakemake

from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.tools import install

snakemake: Snakemake

with job(snakemake):
    install(snakemake.params.environment)
