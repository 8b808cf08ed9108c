"""Write one case's page."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.cases.pages import Shown, write_case
from agentdebt.replay.cases.project import open_project
from agentdebt.replay.patches.reading import find_task
from agentdebt.replay.tables.stages import TASKS

params, case, results = snakemake.params, snakemake.wildcards, Path("results")
with job(snakemake), open_project(results, case.project, params.roles, [case.issue]) as project:
    find_task(case.issue, TASKS.rows(snakemake.input.tasks))
    page = Path(snakemake.output[0])
    shown = Shown(tuple(params.analyzers), params.verdicts)
    write_case(results, project, case.issue, case.model, shown, page)
