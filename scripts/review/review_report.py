"""Write the report's section on Review, its figures and the files for a paper."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.core.runtime.jobs import job
from agentdebt.review.report.results import read_review
from agentdebt.review.report.section import write_review_section

snakemake: Snakemake

with job(snakemake):
    results = Path("results")
    write_review_section(
        read_review(results, **snakemake.params.study), Path(snakemake.output.section), results
    )
