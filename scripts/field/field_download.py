"""Put AIDev's tables into the ledger."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.core.runtime.jobs import job
from agentdebt.field.aidev import table_files

snakemake: Snakemake

with job(snakemake):
    table_files(snakemake.params.place, Path(snakemake.params.ledger))
