"""Install an outside tool ahead of the jobs that use it."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt import notices
from agentdebt.tools import install

snakemake: Snakemake

with notices.job():
    install(Path(snakemake.input[0]))
