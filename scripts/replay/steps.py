"""Write one project's history as steps, with each fix as a step of its own."""

from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.chains.landings import find_steps
from agentdebt.replay.chains.steps import write_steps
from agentdebt.replay.tables.stages import TAGS, TASKS
from agentdebt.replay.tasks.releases import traced_releases, warn_without_releases
from agentdebt.replay.tasks.tasks import eligible

given = snakemake.input
with job(snakemake), open_sources(given.store, snakemake.params.roles) as sources:
    tasks, tags = TASKS.rows(given.tasks), TAGS.rows(given.tags)
    if eligible(tasks):
        warn_without_releases(snakemake.wildcards.project, tags)
    releases = traced_releases(tasks, tags, evolution=True)
    write_steps(find_steps(sources, eligible(tasks), releases), snakemake.output[0])
