"""Index AIDev's tables by repository."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.field.aidev import table_files, write_index

params = snakemake.params
with job(snakemake):
    files = table_files(params.place, Path(params.ledger))
    write_index(files, params.date_order, Path(snakemake.output[0]))
