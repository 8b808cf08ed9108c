"""Give each live attempt its key, unless that means paying for one twice."""

import json
from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt import notices
from agentdebt.agents.live.plan import Plan
from agentdebt.agents.live.setup import Setup

snakemake: Snakemake

settings = snakemake.params.settings
projects, setup = settings["projects"], Setup.model_validate_json(settings["setup"])
with notices.job():
    folders = (Path(file).parent for file in snakemake.input.snapshots)
    plan = Plan(setup, dict(zip(projects, folders, strict=True)))
    if settings["pay"] == "once":
        plan.refuse_to_pay_again()

keys: dict[str, dict[str, dict[str, str]]] = {p: {m: {} for m in setup.live} for p in projects}
for planned in plan.attempts:
    if planned.finished or settings["pay"] != "never":
        keys[planned.project][planned.model][planned.issue] = planned.key
for project, file in zip(projects, snakemake.output, strict=True):
    Path(file).write_text(json.dumps(keys[project], indent=2))
