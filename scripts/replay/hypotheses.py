"""Run the registered and the calibrated tests, in every variant."""

from agentdebt.core.runtime.jobs import job
from agentdebt.core.stats.calibrated import Thresholds
from agentdebt.replay.analysis.changes import read_changes
from agentdebt.replay.analysis.design import Design
from agentdebt.replay.analysis.evolution import read_evolution
from agentdebt.replay.analysis.hypotheses import (
    debt_tests,
    evolution_left_out,
    evolution_tests,
    localization_tests,
)
from agentdebt.replay.analysis.patch_matrix import read_patch_matrix
from agentdebt.replay.analysis.scores import read_scores
from agentdebt.replay.analysis.study_metrics import read_metrics
from agentdebt.replay.analysis.verdicts import add_verdicts, changed_conclusions
from agentdebt.replay.tables.inference import MEAN_SCORES, SENSITIVITY, TESTS

given, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    metrics = read_metrics(params.catalogue, params.analyzers, given.stores)
    design = Design(metrics=metrics.listed, **params.design)
    thresholds = Thresholds(**params.thresholds)
    matrix = read_patch_matrix(given, [*design.models, *params.repeats])
    scores = read_scores(given.scores, matrix)
    MEAN_SCORES.write(scores.means(thresholds.alpha), output.scores)
    rows = [
        *localization_tests(scores, design, thresholds),
        *debt_tests(read_changes(given.metrics, matrix, metrics), design, thresholds),
    ]
    if design.evolution:
        rows += evolution_tests(read_evolution(given, design), design, thresholds)
    else:
        rows += evolution_left_out(design)
    tests = add_verdicts(rows, thresholds.alpha)
    TESTS.write(tests, output.tests)
    SENSITIVITY.write(changed_conclusions(tests), output.sensitivity)
