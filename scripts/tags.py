"""Find a project's releases among its tags."""

from datetime import date

from snakemake.iocontainers import Snakemake

from agentdebt.git.store import Store
from agentdebt.mining.releases import classify_tags
from agentdebt.tables.stages import TAGS

snakemake: Snakemake

cutoff = date.fromisoformat(snakemake.params.cutoff) if snakemake.params.cutoff else None
TAGS.write(classify_tags(Store(snakemake.input.store), cutoff), snakemake.output[0])
