"""Take a served model's chains side by side, as far as the ledger lacks their attempts."""

import json
from functools import partial
from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.processes import end_tidily
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.batch import side_by_side
from agentdebt.replay.attempts.schedule import write_receipt
from agentdebt.replay.attempts.setup import Setup
from agentdebt.replay.chains.live import LiveChain

given, model, batch = snakemake.input, snakemake.wildcards.model, snakemake.wildcards.batch
roles = snakemake.params.roles
foreseen = dict(zip(roles, map(Path, given.foreseen), strict=True))


def unfinished(setup: Setup) -> list[str]:
    chains = (LiveChain(setup, model, project, roles[project]) for project in roles)
    return [own.project for own in chains if not all(s.result for s in own.survey(remember=True))]


def take(project: str, setup: Setup) -> None:
    keys = json.loads(foreseen[project].read_bytes())[model]
    LiveChain(setup, model, project, roles[project]).take(keys, None)


with job(snakemake):
    end_tidily()
    setup = Setup.model_validate_json(Path(given.setup).read_bytes()).identified(remember=True)
    log = Path(f"results/servers/{model}-chains-{batch}.log")
    if work := [(f"chain in {project}", partial(take, project)) for project in unfinished(setup)]:
        side_by_side(setup, model, work, snakemake.resources.attempts, log, "chains")
        if left := unfinished(setup):
            raise UserError(
                f"{model}: {len(left)} of a batch's {len(roles)} chains are left for the next run; "
                f"its server's output is in {log}"
            )
    write_receipt(Path(snakemake.output[0]), [])
