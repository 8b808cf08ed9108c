"""Write one attempt's diff and summary."""

import json
from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.core.git.store import Store
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.patches.files import diff, find_attempt
from agentdebt.replay.tables.stages import PATCHES, TASKS

snakemake: Snakemake

given, wildcards = snakemake.input, snakemake.wildcards
with job(snakemake):
    attempt = find_attempt(wildcards.issue, TASKS.rows(given.tasks), PATCHES.rows(given.patches))
    summary = {"model": wildcards.model} | {
        name: attempt[name] for name in ("base", *PATCHES.columns)
    }
    Path(snakemake.output.diff).write_bytes(diff(Store(given.store), attempt))
    Path(snakemake.output.summary).write_text(json.dumps(summary, indent=2))
