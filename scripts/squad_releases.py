"""Take one analyzer's values at one project's releases from SQuaD."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.analyzers.squad.releases import squad_releases
from agentdebt.cache import intact
from agentdebt.jobs import job
from agentdebt.mining.releases import releases_among
from agentdebt.tables.catalogue import read_catalogue
from agentdebt.tables.stages import RELEASES, TAGS, TASKS

snakemake: Snakemake

given, analyzer = snakemake.input, snakemake.wildcards.analyzer
with job(snakemake):
    traced = all(task["project_weight"] for task in TASKS.rows(given.tasks))
    releases = releases_among(TAGS.rows(given.tags)) if traced else []
    metrics = read_catalogue(snakemake.params.catalogue, [analyzer])
    extract = intact(Path(given.extract))
    rows = squad_releases(extract, snakemake.params.name, analyzer, releases, metrics)
    RELEASES.write(rows, snakemake.output[0])
