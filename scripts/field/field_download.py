"""Put AIDev's tables into the ledger."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.field.aidev import table_files

with job(snakemake):
    table_files(snakemake.params.place, Path(snakemake.params.ledger))
