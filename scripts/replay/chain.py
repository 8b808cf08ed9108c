"""Take a model's chain through one project, and write its tables."""

import json
from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.processes import end_tidily
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.setup import Setup
from agentdebt.replay.chains.live import LiveChain

given, planned = snakemake.input, snakemake.params.planned
model, project = snakemake.wildcards.model, snakemake.wildcards.project
with job(snakemake):
    end_tidily()
    setup = Setup.model_validate_json(Path(given.setup).read_bytes()).identified(remember=True)
    foreseen = json.loads(Path(given.foreseen).read_bytes())[model] if planned["pays"] else None
    chain = LiveChain(setup, model, project, snakemake.params.roles)
    if not chain.take(foreseen, snakemake.output) and planned["is_served"]:
        raise UserError(f"the ledger has lost a step of {model}'s chain; delete results/")
