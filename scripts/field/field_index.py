"""Index AIDev's tables by repository."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.core.runtime.jobs import job
from agentdebt.field.aidev import table_files, write_index

snakemake: Snakemake

params = snakemake.params
with job(snakemake):
    files = table_files(params.place, Path(params.ledger))
    write_index(files, params.date_order, Path(snakemake.output[0]))
