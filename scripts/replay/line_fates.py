"""Follow the lines of one project's placed patches, and of their fixes, through its history."""

from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.chains.line_fates import Placed, line_fates
from agentdebt.replay.chains.steps import read_steps
from agentdebt.replay.patches.reading import parent_of
from agentdebt.replay.tables import chains
from agentdebt.replay.tables.rewrites import LINE_FATES
from agentdebt.replay.tables.stages import PATCHES, TAGS, TASKS
from agentdebt.replay.tasks.releases import traced_releases

given = snakemake.input
with job(snakemake), open_sources(given.store, snakemake.params.roles) as sources:
    tasks = {task["issue"]: task for task in TASKS.rows(given.tasks)}
    releases = traced_releases(tasks.values(), TAGS.rows(given.tags), evolution=True)
    is_placed = {
        (row["model"], row["trajectory"], row["issue"])
        for file in given.outcomes
        for row in chains.CARRIED_TASKS.stream(file)
        if (row["variant"], row["outcome"]) == (chains.FILE_WINS, chains.PLACED)
    }
    placed = [
        Placed(*key, parent_of(tasks[patch["issue"]], patch), patch["tree"])
        for trajectory, table, files in (
            (chains.CARRIED, PATCHES, given.patches),
            (chains.CHAINED, chains.CHAINED_PATCHES, given.chained),
        )
        for file, names in table.locate(files)
        for patch in table.stream(file)
        if (key := (names["model"], trajectory, patch["issue"])) in is_placed
    ]
    rows = line_fates(sources, read_steps(given.steps), tasks.values(), releases, placed)
    LINE_FATES.write(rows, snakemake.output[0])
