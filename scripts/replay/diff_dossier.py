"""Write what the analyzer `diff` says about one attempt."""

import json
from pathlib import Path

from agentdebt.code.analyzers.catalogue import DIFF, read_catalogue
from agentdebt.code.diffs.patches import measure_added
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.patches.reading import as_patch, find_rows

given, issue = snakemake.input, snakemake.wildcards.issue
with job(snakemake), open_sources(given.store, snakemake.params.roles) as sources:
    patch = as_patch(sources, snakemake.wildcards.model, *find_rows(issue, given))
    rows = measure_added(sources, patch, read_catalogue(snakemake.params.catalogue, [DIFF]))
    document = {"analyzer": DIFF, "issue": issue, "model": snakemake.wildcards.model}
    document |= {"metrics": rows.metrics, "entities": [], "findings": rows.findings}
    Path(snakemake.output[0]).write_text(json.dumps(document, indent=2))
