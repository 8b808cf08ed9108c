"""Make a project's private object store."""

from pathlib import Path

from agentdebt.core.git.clone import create_store
from agentdebt.core.runtime.jobs import job

with job(snakemake):
    # Only the workflow's own clones are inputs, and those may be deleted with the cache.
    clone = Path(snakemake.params.clone["path"])
    create_store(clone, Path(snakemake.output[0]), borrow=not snakemake.input.clone)
