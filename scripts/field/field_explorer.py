"""Write the explorer of pull requests and lone commits."""

from pathlib import Path

from agentdebt.core.report.study import WrittenTables
from agentdebt.core.runtime.jobs import job
from agentdebt.field.explorer.change_list import ChangeList
from agentdebt.field.explorer.page import write_explorer
from agentdebt.field.tables import REPOSITORIES

params = snakemake.params
with job(snakemake):
    tables = WrittenTables(Path("results"), snakemake.input.tables)
    synthetic = any(row["synthetic"] for row in tables.rows(REPOSITORIES))
    changes = ChangeList(tables, params.catalogue)
    write_explorer(Path(snakemake.output[0]), changes, params.github, synthetic)
