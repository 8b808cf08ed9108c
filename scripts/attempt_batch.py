"""Make those of a batch's attempts that the ledger lacks."""

import json
from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.agents.live.batch import Wanted, attempt_all
from agentdebt.agents.live.schedule import write_receipt
from agentdebt.agents.live.setup import Setup
from agentdebt.batches import holds
from agentdebt.git.store import Store
from agentdebt.jobs import job
from agentdebt.processes import end_tidily

snakemake: Snakemake

given, model, batch = snakemake.input, snakemake.wildcards.model, snakemake.wildcards.batch
wanted = [
    Wanted(file.parent, issue, key)
    for file in map(Path, given.planned)
    for issue, key in json.loads(file.read_bytes())[model].items()
    if holds(batch, (file.parent.name, issue))
]
end_tidily()
with job(snakemake):
    setup = Setup.model_validate_json(Path(given.setup).read_bytes())
    log = Path(f"results/servers/{model}-{batch}.log")
    attempt_all(setup, model, wanted, snakemake.resources.attempts, log)
    for store in given.stores:
        Store(store).pack()
    write_receipt(
        Path(snakemake.output[0]), ((own.folder.name, own.issue, own.key) for own in wanted)
    )
