"""Summarise what each model's patches add, beside the human's."""

from snakemake.iocontainers import Snakemake

from agentdebt.replay.debt import summarise, usable_changes
from agentdebt.tables.findings import DEBT
from agentdebt.tables.stages import METRICS, PATCHES

snakemake: Snakemake

given = snakemake.input
changes = usable_changes(METRICS.gather(given.metrics), PATCHES.gather(given.patches))
DEBT.write(summarise(changes), snakemake.output[0])
