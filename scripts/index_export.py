"""Parse a CSV file once for all the projects that share it."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.cache import seal
from agentdebt.config.exports import Columns
from agentdebt.jobs import job
from agentdebt.trackers.exports.download import downloaded
from agentdebt.trackers.file import index_file

snakemake: Snakemake

with job(snakemake):
    params = snakemake.params
    file = downloaded(params.address, Path(params.place)) if params.address else params.place
    index_file(file, Columns(**params.columns), Path(snakemake.output[0]))
    seal(Path(snakemake.output[0]))
