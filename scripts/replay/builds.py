"""Get all that one project's builds need from the network, ahead of the jobs that use them."""

from pathlib import Path

from agentdebt.code.builds.config import BuildKeys
from agentdebt.code.builds.registry import fetch_builds
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.stages import TASKS
from agentdebt.replay.tasks.tasks import eligible

given, params = snakemake.input, snakemake.params
with job(snakemake), open_sources(given.store, params.roles) as sources:
    tasks = eligible(TASKS.rows(given.tasks))
    trees = [task[side] for task in tasks for side in ("human_tree", "base_tree")]
    fetch_builds(sources, BuildKeys(**params.build), Path(params.cache), trees)
