"""Turn one author's patches of one project into trees and touched entities."""

import json
from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.code.sources import open_sources
from agentdebt.core.ledger.attempts import AttemptLedger
from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.patches.patches import (
    NOT_ATTEMPTED,
    assess,
    human_attempt,
    live_attempt,
    recorded_attempt,
)
from agentdebt.replay.patches.recorded import by_issue
from agentdebt.replay.patches.unit_tests import add_unit_tests
from agentdebt.replay.tables.stages import ASSESSMENT, PREDICTIONS, TASKS
from agentdebt.replay.tasks.tasks import eligible

snakemake: Snakemake

given = snakemake.input
with job(snakemake), open_sources(given.store, snakemake.params.roles) as sources:
    tasks = eligible(TASKS.rows(given.tasks))
    is_human = snakemake.wildcards.model == HUMAN
    if is_human:
        attempts = [human_attempt(task) for task in tasks]
    elif given.predictions:
        recorded = by_issue(PREDICTIONS.rows(given.predictions), snakemake.wildcards.project)
        attempts = [
            recorded_attempt(sources, task, recorded) for task in counted(tasks, "patches applied")
        ]
    else:
        ledger = AttemptLedger(Path(snakemake.params.planned["ledger"]))
        keys = json.loads(Path(given.planned).read_bytes())[snakemake.wildcards.model]
        attempts = [
            live_attempt(sources.store, task, ledger, keys[task["issue"]])
            if task["issue"] in keys
            else NOT_ATTEMPTED
            for task in tasks
        ]
    assessment = assess(sources, zip(tasks, attempts, strict=True), beside_human=not is_human)
    add_unit_tests(sources, tasks, assessment.patches)
    for name, table in ASSESSMENT.items():
        table.write(getattr(assessment, name), snakemake.output[name])
    sources.store.pack()
