"""Join the projects' localization scores."""

from snakemake.iocontainers import Snakemake

from agentdebt.tables.findings import LOCALIZATION
from agentdebt.tables.stages import SCORES

snakemake: Snakemake

LOCALIZATION.write(SCORES.gather(snakemake.input), snakemake.output[0])
