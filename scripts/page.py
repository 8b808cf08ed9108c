"""Put sections of the report on a page."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.jobs import job
from agentdebt.report.rendering import read_sections, write_page
from agentdebt.tables.field import REPOSITORIES
from agentdebt.tables.protocol import PROTOCOL
from agentdebt.tables.review import COMMENTS

snakemake: Snakemake

given = snakemake.input
with job(snakemake):
    tables = (REPOSITORIES, given.repositories), (COMMENTS, given.comments)
    synthetic = any(
        own.gather(files, None, ["synthetic"])["synthetic"].any() for own, files in tables
    )
    write_page(
        Path(snakemake.output.page),
        snakemake.params.title,
        synthetic,
        read_sections(given.sections),
        PROTOCOL.rows(given.protocol) if given.protocol else [],
    )
