"""Join the projects' localization scores."""

from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.replay.tables.findings import LOCALIZATION
from agentdebt.replay.tables.stages import SCORES

with job(snakemake), LOCALIZATION.writer(snakemake.output[0]) as write:
    for project in counted(sorted(snakemake.params.projects), "projects joined"):
        write(SCORES.gather(snakemake.input.scores, project))
