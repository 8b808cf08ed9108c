"""Write what one whole-repository tool says about one attempt."""

import json
from pathlib import Path

from agentdebt.code.analyzers.scanners.jobs import as_document, open_survey
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.patches.reading import find_patch

given, params, wildcards = snakemake.input, snakemake.params, snakemake.wildcards
issue, model = wildcards.issue, wildcards.model
with job(snakemake), open_survey(wildcards.project, wildcards.analyzer, given, params) as survey:
    reports = survey.patch(find_patch(survey.sources, model, issue, given))
    heading = {"analyzer": wildcards.analyzer, "issue": issue, "model": model}
    document = heading | as_document(survey, reports)
    Path(snakemake.output[0]).write_text(json.dumps(document, indent=2))
