"""List the attempts that the chains have made, without the independent ones that they reuse."""

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.chains import CHAINED_PATCHES
from agentdebt.replay.tables.findings import CHAINED_ATTEMPTS
from agentdebt.replay.tables.stages import TASKS

with job(snakemake):
    bases = TASKS.gather(snakemake.input.tasks, columns=["issue", "base_tree"])
    steps = CHAINED_PATCHES.gather(snakemake.input.patches).dropna(subset="key")
    steps = steps.merge(bases, on=["project", "issue"])
    CHAINED_ATTEMPTS.write(steps[steps["parent"] != steps["base_tree"]], snakemake.output[0])
