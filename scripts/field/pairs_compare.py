"""Gather every pull request's pairs, compare the cohorts, and check the states against raters."""

from agentdebt.core.runtime.jobs import job
from agentdebt.field.answers import Answering
from agentdebt.field.pairs import tables as tables
from agentdebt.field.pairs.analysis import PairAnalysis
from agentdebt.field.pairs.calibration import Calibration
from agentdebt.field.pairs.decided import decided, stability
from agentdebt.field.tables import PULL_REQUESTS

given, params, output = snakemake.input, snakemake.params, snakemake.output
with job(snakemake):
    ruled = [row for file in given.ruled for row in tables.RULED_PART.rows(file)]
    verdicts = tables.VERDICTS.rows(*given.verdicts) if given.verdicts else None
    rows = list(decided(PULL_REQUESTS.rows(given.pull_requests), ruled, verdicts))
    tables.DECIDED.write(rows, output.pairs)
    tables.STABILITY.write(stability(ruled, verdicts or []), output.stability)

    variants = [tables.RULE] if verdicts is None else [tables.RULE, tables.JUDGE]
    frame = tables.DECIDED.frame(output.pairs)
    each = [
        PairAnalysis(frame, name, params.reference, params.alpha, params.seed) for name in variants
    ]
    answering = Answering(PULL_REQUESTS.frame(given.pull_requests), **params.answering)
    tables.PAIR_ANSWERS.write((r for own in each for r in own.answers(answering)), output.answers)
    tables.DISTRIBUTIONS.write((row for own in each for row in own.distributions()), output.states)
    tables.GAPS.write((row for own in each for row in own.gaps()), output.gaps)
    tables.PAIR_TESTS.write((row for own in each for row in own.tests()), output.tests)
    tables.RANKS.write((row for own in each for row in own.ranks()), output.ranks)

    labels = tables.PAIR_LABELS.rows(*given.labels) if given.labels else []
    calibration = Calibration(rows, labels, variants, params.alpha)
    tables.CALIBRATION.write(calibration.rows(), output.calibration)
    tables.CRITERIA.write(calibration.criteria(), output.criteria)
