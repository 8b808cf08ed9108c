"""Write what one whole-repository tool says about one attempt."""

import json
from pathlib import Path

from agentdebt.code.analyzers.scanners.jobs import as_document, open_scan_job
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.patches.reading import find_patch

given, params, wildcards = snakemake.input, snakemake.params, snakemake.wildcards
issue, model = wildcards.issue, wildcards.model
with job(snakemake), open_scan_job(wildcards.project, wildcards.analyzer, given, params) as scans:
    reports = scans.patch(find_patch(scans.sources, model, issue, given))
    heading = {"analyzer": wildcards.analyzer, "issue": issue, "model": model}
    document = heading | as_document(scans, reports)
    Path(snakemake.output[0]).write_text(json.dumps(document, indent=2))
