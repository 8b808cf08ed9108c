"""Write the report's section on the Field study, its figures and the files for a paper."""

from pathlib import Path

from agentdebt.core.report.study import WrittenTables
from agentdebt.core.runtime.jobs import job
from agentdebt.field.report.results import read_field
from agentdebt.field.report.section import write_field_section

given, params = snakemake.input, snakemake.params
with job(snakemake):
    tables = WrittenTables(Path("results"), [*given.tables, *given.answers])
    results = read_field(tables, params.catalogue, **params.study)
    write_field_section(results, Path(snakemake.output.section), tables.folder)
