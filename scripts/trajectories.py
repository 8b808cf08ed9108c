"""Trace the human's and the counterfactual trajectories, and fit their slopes."""

from snakemake.iocontainers import Snakemake

from agentdebt.replay.debt import usable_changes
from agentdebt.replay.trajectories import trace
from agentdebt.tables.catalogue import read_catalogue
from agentdebt.tables.findings import SLOPES, TRAJECTORIES
from agentdebt.tables.stages import METRICS, PATCHES, RELEASES, TASKS

snakemake: Snakemake

given, study = snakemake.input, snakemake.params.study
points, slopes = trace(
    RELEASES.gather(given.releases),
    TASKS.gather(given.tasks),
    usable_changes(METRICS.gather(given.metrics), PATCHES.gather(given.patches)),
    study["models"],
    read_catalogue(given.catalogue, study["analyzers"]),
)
TRAJECTORIES.write(points, snakemake.output.trajectories)
SLOPES.write(slopes, snakemake.output.slopes)
