"""Count the patches that compile, pass and regress."""

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.stages import TASKS
from agentdebt.replay.tables.verification import RATES
from agentdebt.replay.verification.evidence import read_evidence, read_results
from agentdebt.replay.verification.rates import Tally

given, params = snakemake.input, snakemake.params
with job(snakemake):
    tally, results = Tally(), read_results(given.tested)
    for file, names in TASKS.locate(given.tasks):
        # Tasks that were drawn only with their repository would overrepresent it.
        drawn = {
            task["issue"] for task in TASKS.stream(file, ["issue", "weight"]) if task["weight"]
        }
        patches = read_evidence(given, names["project"], results)
        tally.add([own for own in patches if own.issue in drawn])
    RATES.write(tally.rows(params.verified, params.tested, params.alpha), snakemake.output[0])
