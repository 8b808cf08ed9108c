"""Find the strata of a project's tasks."""

from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.stages import ISSUES, POPULATION, STRATA
from agentdebt.replay.tasks.strata import stratify

given = snakemake.input
with job(snakemake), open_sources(given.store, snakemake.params.roles) as sources:
    issues = ISSUES.stream(given.issues, ["issue", "type", "labels"])
    STRATA.write(stratify(sources, POPULATION.rows(given.population), issues), snakemake.output[0])
