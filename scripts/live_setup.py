"""Write what the attempts need of the study file."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

snakemake: Snakemake

Path(snakemake.output[0]).write_text(snakemake.params.settings["setup"], encoding="utf-8")
