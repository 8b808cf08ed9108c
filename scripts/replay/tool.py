"""Install an outside tool ahead of the jobs that use it."""

from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.tools import install

with job(snakemake):
    install(snakemake.params.environment)
