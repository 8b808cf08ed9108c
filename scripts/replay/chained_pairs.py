"""Pair each issue's chained attempt with its independent one."""

from agentdebt.core.runtime.jobs import job
from agentdebt.core.stats.calibrated import Thresholds
from agentdebt.replay.analysis.study_metrics import read_metrics
from agentdebt.replay.compounding.pairs import pair_rows
from agentdebt.replay.tables.compounding import CHAINED_PAIRS

given, params = snakemake.input, snakemake.params
with job(snakemake):
    metrics = read_metrics(params.catalogue, params.analyzers, given.stores)
    thresholds = Thresholds(**params.thresholds)
    rows = (row for model in params.models for row in pair_rows(given, model, metrics, thresholds))
    CHAINED_PAIRS.write(rows, snakemake.output[0])
