"""Make a project's private object store."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt import notices
from agentdebt.git.clone import create_store

snakemake: Snakemake

with notices.job():
    create_store(Path(snakemake.params.clone["path"]), Path(snakemake.output[0]))
