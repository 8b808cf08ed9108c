"""Put a file of issues that the study names by its address into the ledger."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.core.ledger.downloads import downloaded
from agentdebt.core.runtime.jobs import job

snakemake: Snakemake

with job(snakemake):
    downloaded(snakemake.params.address, Path(snakemake.params.place))
