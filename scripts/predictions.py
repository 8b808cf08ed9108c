"""Read a model's recorded predictions."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt import notices
from agentdebt.agents.recorded import read_predictions
from agentdebt.tables.stages import PREDICTIONS

snakemake: Snakemake

with notices.job():
    PREDICTIONS.write(read_predictions(Path(snakemake.input[0])), snakemake.output[0])
