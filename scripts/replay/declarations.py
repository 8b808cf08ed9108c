"""Write the parsed declarations of the files that one attempt changes."""

import json
from pathlib import Path

from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.patches.files import declarations
from agentdebt.replay.patches.reading import find_rows

given, issue = snakemake.input, snakemake.wildcards.issue
with job(snakemake), open_sources(given.store, snakemake.params.roles) as sources:
    found = declarations(sources, *find_rows(issue, given))
    Path(snakemake.output[0]).write_text(json.dumps(found, indent=2))
