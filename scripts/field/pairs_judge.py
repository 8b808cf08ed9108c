"""Have the judge decide three pairs of each chosen pull request."""

from pathlib import Path

from agentdebt.core.llm.asking import Asker
from agentdebt.core.llm.config import Budget
from agentdebt.core.runtime.jobs import job
from agentdebt.field.config import Judge
from agentdebt.field.pairs.judge import fits_the_schema
from agentdebt.field.pairs.judging import pulls_to_judge, verdicts
from agentdebt.field.pairs.tables import VERDICTS
from agentdebt.field.tables import PULL_REQUESTS

given, params = snakemake.input, snakemake.params
judge = Judge(**params.judge)
with job(snakemake):
    asker = Asker(judge, Path(params.ledger), Budget(**params.budget), fits_the_schema, params.pay)
    keys = pulls_to_judge(PULL_REQUESTS.rows(given.pull_requests), judge.sample)
    VERDICTS.write(verdicts(given.changes, keys, asker, judge.repetitions), snakemake.output[0])
