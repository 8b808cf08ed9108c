"""Decide which issues are tasks."""

from datetime import date

from snakemake.iocontainers import Snakemake

from agentdebt import notices
from agentdebt.java.sources import open_sources
from agentdebt.mining.tasks import build_tasks
from agentdebt.tables.stages import ISSUES, LINKS, TAGS, TASKS

snakemake: Snakemake

given, params = snakemake.input, snakemake.params
with notices.job(), open_sources(given.store, params.roles) as sources:
    tasks = build_tasks(
        sources,
        ISSUES.rows(given.issues),
        LINKS.rows(given.links),
        TAGS.rows(given.tags),
        date.fromisoformat(params.cutoff) if params.cutoff else None,
    )
    TASKS.write(tasks, snakemake.output[0])
