"""Write the report's section on pairs, its figures and the files for a paper."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.field.pairs.report.results import read_pairs
from agentdebt.field.pairs.report.section import write_pairs_section

with job(snakemake):
    results = Path("results")
    write_pairs_section(
        read_pairs(results, **snakemake.params.study), Path(snakemake.output.section), results
    )
