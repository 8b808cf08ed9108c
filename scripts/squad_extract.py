"""Keep the study's part of one of SQuaD's tables."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.analyzers.squad.extract import extract
from agentdebt.analyzers.squad.layouts import LAYOUTS
from agentdebt.cache import seal
from agentdebt.jobs import job
from agentdebt.tables.catalogue import read_catalogue

snakemake: Snakemake

given, name = snakemake.input, snakemake.wildcards.analyzer
with job(snakemake):
    wanted = LAYOUTS[name].wanted(read_catalogue(given.catalogue, [name]))
    extract(Path(given.table), wanted, snakemake.params.projects, Path(snakemake.output[0]))
    seal(Path(snakemake.output[0]))
