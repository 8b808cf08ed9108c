"""Put sections of the report on a page."""

from pathlib import Path

from agentdebt.core.report.rendering import read_sections, write_page
from agentdebt.core.runtime.jobs import job
from agentdebt.core.tables.protocol import PROTOCOL
from agentdebt.field.tables import REPOSITORIES
from agentdebt.review.tables import COMMENTS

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
        snakemake.params.pages,
    )
