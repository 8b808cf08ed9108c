"""Compare each agent's pull requests with like ones of the baseline."""

from agentdebt.core.runtime.jobs import job
from agentdebt.field.answers import Answering
from agentdebt.field.debt.tables import CHANGES, METRIC_CHANGES
from agentdebt.field.tables import ANSWERS, PULL_REQUESTS

given = snakemake.input
with job(snakemake):
    answering = Answering(PULL_REQUESTS.frame(given.pull_requests), **snakemake.params.answering)
    debt = answering.on_debt(
        CHANGES.gather(given.changes), METRIC_CHANGES.gather(given.metric_changes)
    )
    ANSWERS.write([*answering.on_measures(), *debt], snakemake.output[0])
