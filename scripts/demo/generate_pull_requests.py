"""Write the demo's synthetic histories of pull requests."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.demo.pull_requests import generate_pull_requests

settings = snakemake.params.settings
with job(snakemake):
    generate_pull_requests(Path(settings["folder"]), settings["seed"])
