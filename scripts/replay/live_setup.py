"""Write what the attempts need of the study file."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.core.runtime.jobs import job

snakemake: Snakemake

with job(snakemake):
    Path(snakemake.output[0]).write_text(snakemake.params.settings["setup"], encoding="utf-8")
