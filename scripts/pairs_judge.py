"""Have the judge decide three pairs of each chosen pull request."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.analyzers.pairs.judge import fits_the_schema
from agentdebt.config.field import Judge
from agentdebt.config.models import Budget
from agentdebt.field.pairs.judging import chosen, verdicts
from agentdebt.jobs import job
from agentdebt.llm.asking import Asker
from agentdebt.tables.field import PULL_REQUESTS
from agentdebt.tables.pairs import VERDICTS

snakemake: Snakemake

given, params = snakemake.input, snakemake.params
judge = Judge(**params.judge)
asker = Asker(judge, Path(params.ledger), Budget(**params.budget), fits_the_schema, params.pay)
with job(snakemake):
    keys = chosen(PULL_REQUESTS.rows(given.pull_requests), judge.sample)
    VERDICTS.write(verdicts(given.changes, keys, asker, judge.repetitions), snakemake.output[0])
