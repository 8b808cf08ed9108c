"""Copy the attempt at one step of a chain from the ledger."""

from pathlib import Path

from agentdebt.core.ledger.attempts import AttemptLedger
from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.tables.chains import CHAINED_PATCHES

names = dict(snakemake.wildcards.items())
with job(snakemake):
    keys = {row["issue"]: row["key"] for row in CHAINED_PATCHES.rows(snakemake.input.patches)}
    if not (key := keys.get(names["issue"])):
        raise UserError(
            f"{names['issue']} is no step of the chain, or has no attempt yet; see the chain's "
            "tasks.parquet"
        )
    ledger = AttemptLedger(Path(snakemake.params.ledger))
    ledger.copy_out(key, Path(snakemake.output.summary).parent, names)
