"""Write the report's section that sets Replay's answers against Field's."""

from pathlib import Path

from agentdebt.core.report.study import WrittenTables
from agentdebt.core.runtime.jobs import job
from agentdebt.study.comparison import read_comparison, write_comparison

params = snakemake.params
with job(snakemake):
    tables = WrittenTables(Path("results"), snakemake.input)
    results = read_comparison(tables, params.catalogue, **params.study)
    write_comparison(results, Path(snakemake.output.section), tables.folder)
