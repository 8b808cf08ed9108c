"""Write the replication archive."""

from pathlib import Path

from agentdebt.archive.package import package
from agentdebt.core.runtime.jobs import job

params = snakemake.params
with job(snakemake):
    package(params.study.get_secret_value(), Path(params.file), Path(snakemake.output[0]))
