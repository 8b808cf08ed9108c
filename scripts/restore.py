"""Take from an archive what a replication does not compute: one project's, or the study's own."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.archive.layout import Result, results_of
from agentdebt.archive.restore import restore_store, restore_table
from agentdebt.archive.study_files import read_archived
from agentdebt.jobs import job
from agentdebt.tables.stages import PREDICTIONS, RELEASES

snakemake: Snakemake

output, unpacked = snakemake.output, Path(snakemake.params.unpacked)
with job(snakemake):
    tables = {result.path: result.table for result in results_of(read_archived(unpacked))}
    for file in output.tables:
        restore_table(tables[file], unpacked / file, Path(file))
    if project := snakemake.wildcards.get("project"):
        restore_store(unpacked, project, Path(output.store))
        for file in map(Path, output.squad):
            releases = Result(RELEASES, {"project": project, "analyzer": file.stem})
            restore_table(RELEASES, unpacked / releases.path, file)
    else:
        for file in output.empty:
            PREDICTIONS.write([], file)
