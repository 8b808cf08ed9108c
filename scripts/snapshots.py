"""Write what agents are given for each of a project's tasks, or for one."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt import notices
from agentdebt.agents.files import find_task
from agentdebt.agents.live.snapshot import take_snapshots
from agentdebt.config.prompt import Prompt
from agentdebt.git.store import Store
from agentdebt.mining.tasks import eligible
from agentdebt.tables.stages import ISSUES, TASKS

snakemake: Snakemake

given, settings = snakemake.input, snakemake.params.settings
tasks, folder = TASKS.rows(given.tasks), Path(snakemake.output[0])
with notices.job():
    if one := snakemake.wildcards.get("issue"):
        tasks, folder = [find_task(one, tasks)], folder.parent
    folder.mkdir(exist_ok=True)
    issues = ISSUES.stream(given.issues, ["issue", "title", "description"])
    prompt, withhold = Prompt(**settings["prompt"]), settings["withhold"]
    for snapshot in take_snapshots(Store(given.store), eligible(tasks), issues, prompt, withhold):
        snapshot.write(folder)
