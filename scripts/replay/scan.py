"""Scan a task's base, and every author's patch of it, with one tool; or a batch of tasks."""

from snakemake.iocontainers import Snakemake

from agentdebt.code.analyzers.scanners.jobs import open_survey, save
from agentdebt.code.analyzers.visit_order import touched_by_patch
from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.replay.attempts.batches import holds
from agentdebt.replay.patches.files import find_task
from agentdebt.replay.tables.stages import ENTITIES, PATCHES, TASKS
from agentdebt.replay.tasks.tasks import eligible

snakemake: Snakemake

given, params, wildcards = snakemake.input, snakemake.params, snakemake.wildcards
with job(snakemake), open_survey(wildcards.project, wildcards.analyzer, given, params) as survey:
    tasks = TASKS.rows(given.tasks)
    if batch := wildcards.get("batch"):
        tasks = [task for task in eligible(tasks) if holds(batch, ("", task["issue"]))]
    else:
        tasks = [find_task(wildcards.issue, tasks)]
    patches = [{row["issue"]: row for row in PATCHES.rows(file)} for file in given.patches]
    entities = zip(params.authors, map(ENTITIES.rows, given.entities), strict=True)
    touched = touched_by_patch(dict(entities))
    for task in counted(tasks, "tasks done"):
        issue, base = task["issue"], survey.base(task)
        for model, own in counted(zip(params.authors, patches, strict=True), "patches scanned"):
            survey.patch(task, base, model, own[issue], touched[issue, model])
    save(survey, snakemake.output[0])
