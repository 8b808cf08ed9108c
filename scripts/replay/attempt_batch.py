"""Make those of a batch's attempts that the ledger lacks."""

import json
from pathlib import Path

from agentdebt.core.git.store import Store
from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.processes import end_tidily
from agentdebt.replay.attempts.batch import Due, attempt_all
from agentdebt.replay.attempts.batches import holds
from agentdebt.replay.attempts.schedule import write_receipt
from agentdebt.replay.attempts.setup import Setup

given, model, batch = snakemake.input, snakemake.wildcards.model, snakemake.wildcards.batch
with job(snakemake):
    wanted = [
        Due(file.parent, issue, key)
        for file in map(Path, given.planned)
        for issue, key in json.loads(file.read_bytes())[model].items()
        if holds(batch, (file.parent.name, issue))
    ]
    end_tidily()
    setup = Setup.model_validate_json(Path(given.setup).read_bytes())
    log = Path(f"results/servers/{model}-{batch}.log")
    attempt_all(setup, model, wanted, snakemake.resources.attempts, log)
    for store in given.stores:
        Store(store).pack()
    write_receipt(
        Path(snakemake.output[0]), ((own.folder.name, own.issue, own.key) for own in wanted)
    )
