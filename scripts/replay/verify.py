"""Compile and test the independent or the chained patches for a share of one project's tasks."""

from pathlib import Path

from agentdebt.code.builds.config import BuildKeys, TestLimits
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.processes import end_tidily
from agentdebt.core.runtime.progress import counted
from agentdebt.replay.tables.chains import CHAINED_PATCHES
from agentdebt.replay.tables.stages import ISSUES, PATCHES, TASKS
from agentdebt.replay.tables.verification import VERIFIED
from agentdebt.replay.tasks.tasks import eligible
from agentdebt.replay.verification.project import Settings, open_verifier

given, params = snakemake.input, snakemake.params
settings = Settings(params.depth, BuildKeys(**params.build), TestLimits(**params.limits))
end_tidily()
with job(snakemake), open_sources(given.store, params.roles) as sources:
    tasks = eligible(TASKS.rows(given.tasks))[int(snakemake.wildcards.share) :: params.shares]
    listed = {row["issue"]: row.get("fail_to_pass") for row in ISSUES.stream(given.issues)}
    chained = given.get("chained")
    table, files = (CHAINED_PATCHES, chained) if chained else (PATCHES, given.patches)
    patches = {
        names["model"]: {row["issue"]: row for row in table.rows(file)}
        for file, names in table.locate(files)
    }
    # A chain has no step for a task whose fix lands in no release.
    tasks = [task for task in tasks if all(task["issue"] in own for own in patches.values())]
    rows = []
    with open_verifier(sources, settings, Path(params.cache)) as verifier:
        for task in counted(tasks, "tasks verified"):
            own = {model: by_issue[task["issue"]] for model, by_issue in patches.items()}
            rows += verifier.rows(task, own, listed[task["issue"]] or [])
    VERIFIED.write(rows, snakemake.output[0])
