"""Let a model attempt a task, unless the ledger has that attempt, and copy it from there."""

import gc
import signal
from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt import notices
from agentdebt.ledger.attempts import AttemptLedger, key_of

snakemake: Snakemake

given, key, names = snakemake.input, snakemake.params.key, dict(snakemake.wildcards.items())
ledger = AttemptLedger(Path(snakemake.params.ledger))


def make_attempt() -> None:
    # Imports are most of this job's own time. A rerun skips them, and so does the collector.
    gc.disable()
    from agentdebt.agents.live.attempt import attempt
    from agentdebt.agents.live.setup import Setup
    from agentdebt.agents.live.snapshot import Snapshot
    from agentdebt.git.store import Store

    gc.freeze()
    gc.enable()
    setup = Setup.model_validate_json(Path(given.setup).read_bytes())
    snapshot = Snapshot.read(Path(given.snapshots).parent, names["issue"])
    if key != key_of(setup.terms(names["model"], snapshot)):
        raise notices.UserError("the plan is out of date; delete results/, and run again")
    # As after Ctrl-C, the agent is stopped and its copy removed.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    with Store(given.store) as store:
        attempt(setup, names["model"], names["project"], snapshot, store)


with notices.job():
    if key is None:
        raise notices.UserError(
            f"{names['issue']} is not a task, or `pay=never` rules out its attempt; see the "
            "project's tasks.parquet"
        )
    if key not in ledger:
        make_attempt()
    ledger.copy_out(key, Path(snakemake.output.summary).parent, names)
