"""Install or find a whole-repository tool, and note its version and settings."""

import json
from pathlib import Path

from agentdebt.code.analyzers.scanners.loading import open_tool
from agentdebt.core.runtime.jobs import job

with job(snakemake):
    tool = open_tool(snakemake.wildcards.analyzer, snakemake.params.section)
    tool.prepare()
    Path(snakemake.output[0]).write_text(json.dumps(tool.settings, indent=2))
