"""Have the judge score a model's comments."""

from pathlib import Path

from agentdebt.core.llm.asking import Asker
from agentdebt.core.llm.config import Budget
from agentdebt.core.runtime.jobs import job
from agentdebt.review.config import Prompted
from agentdebt.review.evaluation.judge import is_verdict, judge
from agentdebt.review.tables import ANSWERS, CASES, JUDGED

given, params = snakemake.input, snakemake.params
ledger, budget = Path(params.ledger), Budget(**params.budget)
with job(snakemake):
    asker = Asker(Prompted(**params.asked), ledger, budget, is_verdict, params.pay)
    rows = judge(CASES.rows(given.cases), ANSWERS.rows(given.answers), params.author, asker)
    JUDGED.write(rows, snakemake.output[0])
