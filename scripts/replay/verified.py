"""Join the verdicts of the jobs that shared one project."""

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.verification import VERIFIED

with job(snakemake):
    rows = (row for share in snakemake.input for row in VERIFIED.rows(share))
    VERIFIED.write(rows, snakemake.output[0])
