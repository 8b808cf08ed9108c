"""Download a repository that the study names by its address."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.core.git.clone import download
from agentdebt.core.runtime.jobs import job

snakemake: Snakemake

with job(snakemake):
    download(snakemake.params.key, Path(snakemake.output[0]))
