"""Give each live attempt its key, unless that means paying for one twice."""

import json
from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.attempts.plan import Plan
from agentdebt.replay.attempts.schedule import Schedule
from agentdebt.replay.attempts.setup import Setup

settings = snakemake.params.settings
with job(snakemake):
    projects, setup = settings["projects"], Setup.model_validate_json(settings["setup"])
    folders = (Path(file).parent for file in snakemake.input.snapshots)
    plan = Plan(setup.identified(remember=True), dict(zip(projects, folders, strict=True)))
    if settings["pay"] == "once":
        plan.refuse_to_pay_again()

    batches = snakemake.params.batches
    schedule = Schedule(projects, setup.live, snakemake.params.receipts)
    for planned in plan.attempts:
        if planned.finished or settings["pay"] != "never":
            schedule.add(planned)
    for project, file in zip(projects, snakemake.output.planned, strict=True):
        Path(file).write_text(json.dumps(schedule.keys[project], indent=2))

    is_large = len(plan.attempts) > batches["above"] * len(setup.live)
    sizes = {
        name: model.serve.batch if model.serve else batches["attempts"]
        for name, model in setup.live.items()
        if model.serve or is_large
    }
    Path(snakemake.output.outline).write_text(json.dumps(schedule.outline(sizes)))
