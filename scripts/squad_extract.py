"""Keep the study's part of one of SQuaD's tables."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.analyzers.squad.extract import extract
from agentdebt.analyzers.squad.layouts import LAYOUTS
from agentdebt.cache import seal
from agentdebt.jobs import job
from agentdebt.tables.catalogue import read_catalogue

snakemake: Snakemake

params, name = snakemake.params, snakemake.wildcards.analyzer
with job(snakemake):
    wanted = LAYOUTS[name].wanted(read_catalogue(snakemake.params.catalogue, [name]))
    extract(params.table, wanted, params.projects, Path(snakemake.output[0]))
    seal(Path(snakemake.output[0]))
