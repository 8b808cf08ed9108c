"""Put a file of issues that the study names by its address into the ledger."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.jobs import job
from agentdebt.trackers.exports.download import downloaded

snakemake: Snakemake

with job(snakemake):
    downloaded(snakemake.params.address, Path(snakemake.params.place))
