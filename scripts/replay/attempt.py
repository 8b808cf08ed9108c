"""Let a model attempt a task, unless the ledger has that attempt, and copy it from there."""

import gc
from pathlib import Path

from agentdebt.core.ledger.attempts import AttemptLedger
from agentdebt.core.runtime import user_messages
from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.processes import end_tidily

given, key, names = snakemake.input, snakemake.params.key, dict(snakemake.wildcards.items())
ledger = AttemptLedger(Path(snakemake.params.ledger))


def make_attempt() -> None:
    # Imports are most of this job's own time. A rerun skips them, and so does the collector.
    gc.disable()
    from agentdebt.replay.attempts.attempt import attempt_planned
    from agentdebt.replay.attempts.setup import Setup

    gc.freeze()
    gc.enable()
    end_tidily()
    setup = Setup.model_validate_json(Path(given.setup).read_bytes())
    attempt_planned(setup, names["model"], Path(given.store).parent, names["issue"], key)


with job(snakemake):
    if key is None:
        raise user_messages.UserError(
            f"{names['issue']} is not a task, or `pay=never` rules out its attempt; see the "
            "project's tasks.parquet"
        )
    if key not in ledger:
        make_attempt()
    ledger.copy_out(key, Path(snakemake.output.summary).parent, names)
