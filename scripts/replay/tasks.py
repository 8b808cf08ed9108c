"""Decide which issues are tasks."""

from datetime import date

from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.stages import COMMITS, ISSUES, LINKS, SET_ASIDE, TAGS, TASKS
from agentdebt.replay.tasks.commits import describe_commits
from agentdebt.replay.tasks.cutoff import GIVEN, refuse_to_drop_instances
from agentdebt.replay.tasks.links import Linked
from agentdebt.replay.tasks.tasks import build_tasks

given, params = snakemake.input, snakemake.params
with job(snakemake), open_sources(given.store, params.roles) as sources:
    tasks = build_tasks(
        sources,
        ISSUES.stream(given.issues),
        Linked(LINKS.rows(given.links), SET_ASIDE.rows(given.set_aside)),
        TAGS.rows(given.tags),
        date.fromisoformat(params.cutoff) if params.cutoff else None,
    )
    if not params.is_cutoff_chosen:
        listed = ISSUES.stream(given.issues, ["issue", *GIVEN])
        refuse_to_drop_instances(snakemake.wildcards.project, listed, tasks, params.cutoff)
    TASKS.write(tasks, snakemake.output.tasks)
    COMMITS.write(describe_commits(sources.store, tasks), snakemake.output.commits)
