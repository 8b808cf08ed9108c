"""Write what the analyzer `diff` says about one attempt."""

import json
from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.code.analyzers.catalogue import DIFF, read_catalogue
from agentdebt.code.diffs.patches import measure_added
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.patches.files import find_attempt
from agentdebt.replay.tables.stages import PATCHES, TASKS

snakemake: Snakemake

given, issue = snakemake.input, snakemake.wildcards.issue
with job(snakemake), open_sources(given.store, snakemake.params.roles) as sources:
    attempt = find_attempt(issue, TASKS.rows(given.tasks), PATCHES.rows(given.patches))
    rows = measure_added(sources, attempt, read_catalogue(snakemake.params.catalogue, [DIFF]))
    document = {"analyzer": DIFF, "issue": issue, "model": snakemake.wildcards.model}
    document |= {"metrics": rows.metrics, "entities": [], "findings": rows.findings}
    Path(snakemake.output[0]).write_text(json.dumps(document, indent=2))
