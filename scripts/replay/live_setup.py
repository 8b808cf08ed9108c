"""Write what the attempts need of the study file."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job

with job(snakemake):
    Path(snakemake.output[0]).write_text(snakemake.params.settings["setup"], encoding="utf-8")
