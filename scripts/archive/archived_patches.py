"""Turn one live model's archived attempts at one project into trees and touched entities."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.archive import layout
from agentdebt.archive.attempts import ArchivedAttempts
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.core.tables.table import Row
from agentdebt.replay.patches.patches import NOT_ATTEMPTED, Attempt, assess, live_attempt
from agentdebt.replay.patches.unit_tests import add_unit_tests
from agentdebt.replay.tables.stages import ASSESSMENT, TASKS
from agentdebt.replay.tasks.tasks import eligible

snakemake: Snakemake


def attempt_at(task: Row) -> Attempt:
    if not (key := ledger.keys.get(task["issue"])):
        return NOT_ATTEMPTED
    return live_attempt(sources.store, task, ledger, key)


given, params = snakemake.input, snakemake.params
with job(snakemake), open_sources(given.store, params.roles) as sources:
    ledger = ArchivedAttempts(Path(params.unpacked, layout.ATTEMPTS.format(**snakemake.wildcards)))
    tasks = eligible(TASKS.rows(given.tasks))
    attempts = ((task, attempt_at(task)) for task in tasks)
    assessment = assess(sources, attempts, beside_human=True)
    add_unit_tests(sources, tasks, assessment.patches)
    for name, table in ASSESSMENT.items():
        table.write(getattr(assessment, name), snakemake.output[name])
    sources.store.pack()
