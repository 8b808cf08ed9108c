"""Carry every model's patches through one project's history, in each variant."""

from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.core.tables.table import Row
from agentdebt.replay.chains.carried import carried_accounts
from agentdebt.replay.chains.carrier import Carrier
from agentdebt.replay.chains.steps import read_steps
from agentdebt.replay.tables.chains import CARRIED, CARRIED_RELEASES, CARRIED_TASKS
from agentdebt.replay.tables.stages import PATCHES, TAGS, TASKS
from agentdebt.replay.tables.verification import VERIFICATION
from agentdebt.replay.tasks.releases import traced_releases

given, params, output = snakemake.input, snakemake.params, snakemake.output
with job(snakemake), open_sources(given.store, params.roles) as sources:
    tasks = TASKS.rows(given.tasks)
    releases = traced_releases(tasks, TAGS.rows(given.tags), evolution=True)
    carrier = Carrier(sources, read_steps(given.steps))
    release_rows, task_rows = list[Row](), list[Row]()
    judged = {names["model"]: file for file, names in VERIFICATION.locate(given.verdicts)}
    for file, names in counted([*PATCHES.locate(given.patches)], "models carried"):
        model = names["model"]
        verdicts = VERIFICATION.rows(judged[model]) if judged else []
        own = PATCHES.rows(file), verdicts, params.working
        for variant, account in carried_accounts(carrier, tasks, releases, *own):
            key = {"trajectory": CARRIED, "model": model, "variant": variant}
            release_rows += (key | row for row in account.releases)
            task_rows += (key | row for row in account.tasks)
    CARRIED_RELEASES.write(release_rows, output.releases)
    CARRIED_TASKS.write(task_rows, output.tasks)
    sources.store.pack()
