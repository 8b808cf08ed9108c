"""Write the report's section on the Field study, its figures and the files for a paper."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.field.report.results import read_field
from agentdebt.field.report.section import write_field_section

with job(snakemake):
    results = Path("results")
    write_field_section(
        read_field(results, **snakemake.params.study), Path(snakemake.output.section), results
    )
