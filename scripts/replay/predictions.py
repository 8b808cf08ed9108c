"""Read a model's recorded predictions."""

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.patches.recorded import read_predictions
from agentdebt.replay.tables.stages import PREDICTIONS

with job(snakemake):
    PREDICTIONS.write(read_predictions(snakemake.params.file), snakemake.output[0])
