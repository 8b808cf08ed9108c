"""Let a model attempt a task, unless the ledger has that attempt, and copy it from there."""

import signal
from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt import notices
from agentdebt.agents.live.attempt import attempt
from agentdebt.agents.live.setup import Setup
from agentdebt.agents.live.snapshot import Snapshot
from agentdebt.git.store import Store
from agentdebt.ledger.attempts import AttemptLedger, key_of

snakemake: Snakemake

given, key = snakemake.input, snakemake.params.key
labels = dict(snakemake.wildcards.items())
setup = Setup.model_validate_json(Path(given.setup).read_bytes())
# As after Ctrl-C, the agent is stopped and its copy removed.
signal.signal(signal.SIGTERM, signal.default_int_handler)
with notices.job():
    if key is None:
        raise notices.UserError(
            f"{labels['issue']} is not a task, or `pay=never` rules out its attempt; see the "
            "project's tasks.parquet"
        )
    snapshot = Snapshot.read(Path(given.snapshots, f"{labels['issue']}.json"))
    if key != key_of(setup.terms(labels["model"], snapshot)):
        raise notices.UserError(f"{given.setup} is out of date; delete it, and run again")
    with Store(given.store) as store:
        attempt(setup, labels["model"], labels["project"], snapshot, store)
    AttemptLedger(setup.ledger).copy_out(key, Path(snakemake.output.summary).parent, labels)
