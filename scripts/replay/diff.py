"""Write one attempt's diff and summary."""

import json
from pathlib import Path

from agentdebt.core.git.store import Store
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.patches.files import diff
from agentdebt.replay.patches.reading import find_rows

given, wildcards = snakemake.input, snakemake.wildcards
with job(snakemake):
    task, patch = find_rows(wildcards.issue, given)
    summary = {"model": wildcards.model, "base": task["base"]} | patch
    Path(snakemake.output.diff).write_bytes(diff(Store(given.store), task, patch))
    Path(snakemake.output.summary).write_text(json.dumps(summary, indent=2))
