"""Download a repository that the study names by its address."""

from pathlib import Path

from agentdebt.core.git.clone import download
from agentdebt.core.runtime.jobs import job

with job(snakemake):
    download(snakemake.params.key, Path(snakemake.output[0]))
