"""Scan a task's base, and every author's patch of it, with one tool; or a batch of tasks."""

from agentdebt.code.analyzers.scanners.jobs import open_scan_job, save
from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.replay.attempts.batches import holds
from agentdebt.replay.patches.reading import PatchReader, find_task
from agentdebt.replay.tables.stages import TASKS
from agentdebt.replay.tasks.tasks import eligible

given, params, wildcards = snakemake.input, snakemake.params, snakemake.wildcards
with job(snakemake), open_scan_job(wildcards.project, wildcards.analyzer, given, params) as scans:
    tasks = TASKS.rows(given.tasks)
    if batch := wildcards.get("batch"):
        tasks = [task for task in eligible(tasks) if holds(batch, ("", task["issue"]))]
    else:
        tasks = [find_task(wildcards.issue, tasks)]
    patches = PatchReader(scans.sources, params.authors, given)
    for task in counted(tasks, "tasks done"):
        for patch in counted(patches.of(task), "patches scanned"):
            scans.patch(patch)
    save(scans, snakemake.output[0])
