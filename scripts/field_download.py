"""Put AIDev's tables into the ledger."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.jobs import job
from agentdebt.trackers.aidev import table_files

snakemake: Snakemake

with job(snakemake):
    table_files(snakemake.params.place, Path(snakemake.params.ledger))
