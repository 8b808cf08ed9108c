"""Draw the study's samples."""

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.findings import SAMPLE, SAMPLE_WEIGHTS
from agentdebt.replay.tables.stages import POPULATION, STRATA, TASKS
from agentdebt.replay.tasks.config import Sample
from agentdebt.replay.tasks.sample import Draw

given, params, output = snakemake.input, snakemake.params, snakemake.output
with job(snakemake):
    population = [
        task | {"project": project}
        for project, file in zip(params.projects, given.strata, strict=True)
        for task in STRATA.rows(file)
    ]
    draw = Draw(population, Sample(**params.settings))
    for project, candidates, tasks in zip(
        params.projects, given.population, output.tasks, strict=True
    ):
        TASKS.write(draw.tasks(project, POPULATION.rows(candidates)), tasks)
    SAMPLE_WEIGHTS.write(draw.weights(), output.weights)
    SAMPLE.write(draw.against_population(), output.sample)
