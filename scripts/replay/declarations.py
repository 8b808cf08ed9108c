"""Write the parsed declarations of the files that one attempt changes."""

import json
from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.patches.files import declarations, find_attempt
from agentdebt.replay.tables.stages import PATCHES, TASKS

snakemake: Snakemake

given, issue = snakemake.input, snakemake.wildcards.issue
with job(snakemake), open_sources(given.store, snakemake.params.roles) as sources:
    attempt = find_attempt(issue, TASKS.rows(given.tasks), PATCHES.rows(given.patches))
    Path(snakemake.output[0]).write_text(json.dumps(declarations(sources, attempt), indent=2))
