"""Give each live attempt its key, unless that means paying for one twice."""

import json
from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt import notices
from agentdebt.agents.live.plan import Plan
from agentdebt.agents.live.setup import Setup

snakemake: Snakemake

settings, output = snakemake.params.settings, snakemake.output
projects, setup = settings["projects"], Setup.model_validate_json(settings["setup"])
with notices.job():
    plan = Plan(setup, dict(zip(projects, map(Path, snakemake.input), strict=True)))
    if settings["pay"] == "once":
        plan.refuse_to_pay_again()

keys: dict[str, dict[str, dict[str, str]]] = {p: {m: {} for m in setup.live} for p in projects}
for planned in plan.attempts:
    if planned.finished or settings["pay"] != "never":
        keys[planned.project][planned.model][planned.issue] = planned.key
for project, file in zip(projects, output.by_project, strict=True):
    Path(file).write_text(json.dumps(keys[project], indent=2))
Path(output.setup).write_text(settings["setup"], encoding="utf-8")
