"""Download a repository that the study names by its address."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.git.clone import download
from agentdebt.jobs import job

snakemake: Snakemake

with job(snakemake):
    download(snakemake.params.address, Path(snakemake.output[0]))
