"""Compare each repeated model's repetitions."""

import pandas as pd

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.analysis.changes import read_changes
from agentdebt.replay.analysis.patch_matrix import read_patch_matrix
from agentdebt.replay.analysis.scores import read_scores
from agentdebt.replay.analysis.stability import stability
from agentdebt.replay.analysis.study_metrics import read_metrics
from agentdebt.replay.tables.findings import STABILITY
from agentdebt.replay.tables.stages import ENTITIES, ENTITIES_BY_LINES, PATCHES, TASKS
from agentdebt.replay.tasks.sample import in_issue_sample

given, study = snakemake.input, snakemake.params.study


def touched(project: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    patches = PATCHES.gather(given.patches, project, ["issue", "status", "tree", "unread"])
    parsed = ENTITIES.gather(given.entities, project)
    broken = ENTITIES_BY_LINES.gather(given.entities_by_lines, project)
    return in_issue_sample(patches, TASKS.gather(given.tasks, project)), pd.concat([parsed, broken])


with job(snakemake):
    repeats = study["repeats"]
    metrics = read_metrics(snakemake.params.catalogue, study["analyzers"], given.stores)
    matrix = read_patch_matrix(given, sorted({*repeats, *repeats.values()}))
    rows = stability(
        repeats,
        map(touched, study["projects"]),
        read_scores(given.scores, matrix),
        read_changes(given.metrics, matrix, metrics),
        metrics.listed,
    )
    STABILITY.write(rows, snakemake.output[0])
