"""Run the registered and the calibrated tests, in every variant."""

from snakemake.iocontainers import Snakemake

from agentdebt.jobs import job
from agentdebt.replay.changes import read_changes
from agentdebt.replay.design import Design
from agentdebt.replay.evolution import read_evolution
from agentdebt.replay.hypotheses import debt_tests, evolution_tests, localization_tests
from agentdebt.replay.roster import read_roster
from agentdebt.replay.scores import read_scores
from agentdebt.replay.verdicts import changed_conclusions, judge
from agentdebt.stats.calibrated import Thresholds
from agentdebt.tables.catalogue import read_catalogue
from agentdebt.tables.inference import MEAN_SCORES, SENSITIVITY, TESTS

snakemake: Snakemake

given, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    design = Design(metrics=read_catalogue(params.catalogue, params.analyzers), **params.design)
    thresholds = Thresholds(**params.thresholds)
    roster = read_roster(given, [*design.models, *params.repeats])
    scores = read_scores(given.scores, roster)
    MEAN_SCORES.write(scores.means(thresholds.alpha), output.scores)
    rows = [
        *localization_tests(scores, design, thresholds),
        *debt_tests(read_changes(given.metrics, roster, design.metrics), design, thresholds),
        *evolution_tests(read_evolution(given, design), design, thresholds),
    ]
    tests = judge(rows, thresholds.alpha)
    TESTS.write(tests, output.tests)
    SENSITIVITY.write(changed_conclusions(tests), output.sensitivity)
