"""Download a repository that the study names by its address."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt import notices
from agentdebt.git.clone import download

snakemake: Snakemake

with notices.job():
    download(snakemake.params.address, Path(snakemake.output[0]))
