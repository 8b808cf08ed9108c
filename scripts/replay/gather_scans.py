"""Put one tool's scans of one project into the tables that every analyzer fills."""

from agentdebt.code.analyzers.scanners.jobs import gather
from agentdebt.code.analyzers.tables import BY_PATCH
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.stages import RELEASES, UNMEASURED

given, wildcards, output = snakemake.input, snakemake.wildcards, snakemake.output
with job(snakemake):
    measured, unmeasured = gather(wildcards.project, wildcards.analyzer, given.scans)
    for table in BY_PATCH:
        for author, file in zip(snakemake.params.authors, output[table], strict=True):
            measured.rows_of(table, author).write(file)
    RELEASES.write(
        RELEASES.rows(given.squad) if given.squad else measured.releases, output.releases
    )
    UNMEASURED.write(unmeasured, output.unmeasured)
