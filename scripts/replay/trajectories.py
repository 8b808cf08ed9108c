"""Trace the human's and the counterfactual trajectories, and fit their slopes."""

from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.replay.analysis.changes import read_changes
from agentdebt.replay.analysis.design import Design
from agentdebt.replay.analysis.patch_matrix import read_patch_matrix
from agentdebt.replay.analysis.study_metrics import read_metrics
from agentdebt.replay.analysis.trajectories import trace
from agentdebt.replay.tables.findings import SLOPES, TRAJECTORIES
from agentdebt.replay.tables.stages import RELEASES

given, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    metrics = read_metrics(params.catalogue, params.analyzers, given.stores)
    with (
        TRAJECTORIES.writer(output.trajectories) as write_points,
        SLOPES.writer(output.slopes) as write_slopes,
    ):
        for project in counted(sorted(params.projects), "projects traced"):
            design = Design(metrics=metrics.of(project), **params.design)
            matrix = read_patch_matrix(given, design.models, project)
            changes = read_changes(given.metrics, matrix, metrics, project)
            releases = metrics.named(RELEASES.gather(given.releases, project))
            points, slopes = trace(releases, changes, design)
            write_points(points.assign(project=project))
            write_slopes(slopes.assign(project=project))
