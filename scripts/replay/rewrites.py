"""Say how soon people rewrite each model's lines, and those of their own fixes."""

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.analysis.rewrites import rewrite_rows
from agentdebt.replay.tables.rewrites import LINE_FATES, REWRITES

params = snakemake.params
with job(snakemake):
    rows = rewrite_rows(LINE_FATES.gather(snakemake.input), params.projects, params.histories)
    REWRITES.write(rows, snakemake.output[0])
