"""Test each trajectory against the human's, and overwriting and compounding."""

from agentdebt.core.runtime.jobs import job
from agentdebt.core.stats.calibrated import Thresholds
from agentdebt.replay.analysis.study_metrics import read_metrics
from agentdebt.replay.compounding.inference import compounding_tests
from agentdebt.replay.tables.compounding import COMPOUNDING_TESTS

given, params, study = snakemake.input, snakemake.params, snakemake.params.study
with job(snakemake):
    metrics = read_metrics(params.catalogue, study["analyzers"], given.stores).listed
    thresholds = Thresholds(**params.thresholds)
    rows = compounding_tests(given.slopes, study["projects"], study["models"], metrics, thresholds)
    COMPOUNDING_TESTS.write(rows, snakemake.output[0])
