"""Have a model comment on each test case."""

from pathlib import Path

from agentdebt.core.llm.asking import Asker
from agentdebt.core.llm.config import Budget
from agentdebt.core.runtime.jobs import job
from agentdebt.review.config import Expert
from agentdebt.review.encoder import Encoder
from agentdebt.review.evaluation.answers import generate
from agentdebt.review.prompt import is_remark
from agentdebt.review.tables import ANSWERS, CASES

params = snakemake.params
ledger, budget = Path(params.ledger), Budget(**params.budget)
with job(snakemake):
    asker = Asker(Expert(**params.asked), ledger, budget, is_remark, params.pay)
    cases, k = CASES.rows(snakemake.input.cases), int(snakemake.wildcards.k)
    ANSWERS.write(generate(cases, k, asker, Encoder(params.encoder)), snakemake.output[0])
