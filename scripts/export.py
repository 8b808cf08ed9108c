"""Read a project's issues from a file."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.cache import intact
from agentdebt.config.exports import Reading
from agentdebt.jobs import job
from agentdebt.trackers.collect import write_issues
from agentdebt.trackers.exports.download import downloaded
from agentdebt.trackers.file import read_issues

snakemake: Snakemake

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params
    file = downloaded(params.address, Path(params.place)) if params.address else params.place
    index = intact(Path(inputs.by_project)) if inputs.by_project else None
    issues = read_issues(file, params.repo, Reading(**params.reading), index)
    source = f"{file} (`repo` {params.repo})" if params.repo else str(file)
    write_issues(issues, source, snakemake.output[0])
