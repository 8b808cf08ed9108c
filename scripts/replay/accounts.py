"""Join the accounts of all projects' histories."""

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.compounding.accounts import read_releases, read_tasks
from agentdebt.replay.tables.compounding import HISTORIES, HISTORY_TASKS

given, output = snakemake.input, snakemake.output
with (
    job(snakemake),
    HISTORIES.writer(output.releases) as write_releases,
    HISTORY_TASKS.writer(output.tasks) as write_tasks,
):
    for project in sorted(snakemake.params.projects):
        write_releases(read_releases(given.carried, given.chained, project))
        write_tasks(read_tasks(given.carried_tasks, given.chained_tasks, project))
