"""Read a model's recorded predictions."""

from snakemake.iocontainers import Snakemake

from agentdebt.agents.recorded import read_predictions
from agentdebt.jobs import job
from agentdebt.tables.stages import PREDICTIONS

snakemake: Snakemake

with job(snakemake):
    PREDICTIONS.write(read_predictions(snakemake.params.file), snakemake.output[0])
