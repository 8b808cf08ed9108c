"""Keep the study's part of one of SQuaD's tables."""

from pathlib import Path

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.core.runtime.cache import seal
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.squad.extract import extract
from agentdebt.replay.squad.layouts import LAYOUTS

params, name = snakemake.params, snakemake.wildcards.analyzer
with job(snakemake):
    wanted = LAYOUTS[name].wanted(read_catalogue(snakemake.params.catalogue, [name]))
    extract(params.table, wanted, params.projects, Path(snakemake.output[0]))
    seal(Path(snakemake.output[0]))
