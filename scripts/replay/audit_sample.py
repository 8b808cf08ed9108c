"""Draw the audit's sample of divergent cases."""

from pathlib import Path

from agentdebt.core.rating.config import Size
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.audit.draw import draw
from agentdebt.replay.tables.audit import DRAWN, TOTALS

params = snakemake.params
with job(snakemake):
    size = Size(**params.wanted)
    sample, totals = draw(Path("results"), params.roles, params.models, size, params.seed)
    DRAWN.write(sample, snakemake.output.drawn)
    TOTALS.write(totals, snakemake.output.totals)
