"""Find a project's releases among its tags."""

from datetime import date

from agentdebt.core.git.store import Store
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.stages import TAGS
from agentdebt.replay.tasks.config import Releases
from agentdebt.replay.tasks.releases import classify_tags

cutoff = date.fromisoformat(snakemake.params.cutoff) if snakemake.params.cutoff else None
with job(snakemake):
    settings = Releases(**snakemake.params.releases)
    TAGS.write(classify_tags(Store(snakemake.input.store), cutoff, settings), snakemake.output[0])
