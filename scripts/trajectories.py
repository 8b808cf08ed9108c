"""Trace the human's and the counterfactual trajectories, and fit their slopes."""

from snakemake.iocontainers import Snakemake

from agentdebt.jobs import job
from agentdebt.progress import counted
from agentdebt.replay.changes import read_changes
from agentdebt.replay.design import Design
from agentdebt.replay.roster import read_roster
from agentdebt.replay.trajectories import trace
from agentdebt.tables.catalogue import read_catalogue
from agentdebt.tables.findings import SLOPES, TRAJECTORIES
from agentdebt.tables.stages import RELEASES

snakemake: Snakemake

given, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    design = Design(metrics=read_catalogue(params.catalogue, params.analyzers), **params.design)
    with (
        TRAJECTORIES.writer(output.trajectories) as write_points,
        SLOPES.writer(output.slopes) as write_slopes,
    ):
        for project in counted(sorted(params.projects), "projects traced"):
            roster = read_roster(given, design.models, project)
            changes = read_changes(given.metrics, roster, design.metrics, project)
            points, slopes = trace(RELEASES.gather(given.releases, project), changes, design)
            write_points(points.assign(project=project))
            write_slopes(slopes.assign(project=project))
