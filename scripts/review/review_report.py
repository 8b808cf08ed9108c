"""Write the report's section on Review, its figures and the files for a paper."""

from pathlib import Path

from agentdebt.core.report.study import WrittenTables
from agentdebt.core.runtime.jobs import job
from agentdebt.review.report.results import read_review
from agentdebt.review.report.section import write_review_section

with job(snakemake):
    tables = WrittenTables(Path("results"), snakemake.input.tables)
    results = read_review(tables, **snakemake.params.study)
    write_review_section(results, Path(snakemake.output.section), tables.folder)
