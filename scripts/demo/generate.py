"""Write the demo's synthetic projects, issues and predictions."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.demo.study import generate

settings = snakemake.params.settings
with job(snakemake):
    generate(Path(settings["folder"]), settings["seed"])
