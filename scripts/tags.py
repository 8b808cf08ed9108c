"""Find a project's releases among its tags."""

from datetime import date

from snakemake.iocontainers import Snakemake

from agentdebt.config.schema import Releases
from agentdebt.git.store import Store
from agentdebt.jobs import job
from agentdebt.mining.releases import classify_tags
from agentdebt.tables.stages import TAGS

snakemake: Snakemake

cutoff = date.fromisoformat(snakemake.params.cutoff) if snakemake.params.cutoff else None
with job(snakemake):
    settings = Releases(**snakemake.params.releases)
    TAGS.write(classify_tags(Store(snakemake.input.store), cutoff, settings), snakemake.output[0])
