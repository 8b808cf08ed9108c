"""Write the page, its figures and the files for a paper."""

from pathlib import Path

from agentdebt.core.report.rendering import read_sections
from agentdebt.core.report.study import WrittenTables
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.report.page import write_report
from agentdebt.replay.report.results import read_results

with job(snakemake):
    page = Path(snakemake.output.page)
    tables = WrittenTables(page.parent, snakemake.input.tables)
    results = read_results(tables, snakemake.params.catalogue, **snakemake.params.study)
    texts = (read_sections([file]) for file in snakemake.input.sections)
    others = dict(zip(snakemake.params.sections, texts, strict=True))
    write_report(results, page, Path(snakemake.output.figures), others)
