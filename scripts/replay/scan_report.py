"""Write what one whole-repository tool says about one attempt."""

import json
from pathlib import Path

from snakemake.iocontainers import Snakemake

from agentdebt.code.analyzers.scanners.jobs import as_document, open_survey
from agentdebt.code.analyzers.visit_order import touched_by_patch
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.patches.files import find_attempt
from agentdebt.replay.tables.stages import ENTITIES, PATCHES, TASKS

snakemake: Snakemake

given, params, wildcards = snakemake.input, snakemake.params, snakemake.wildcards
issue, model = wildcards.issue, wildcards.model
with job(snakemake), open_survey(wildcards.project, wildcards.analyzer, given, params) as survey:
    attempt = find_attempt(issue, TASKS.rows(given.tasks), PATCHES.rows(given.patches))
    touched = touched_by_patch({model: ENTITIES.rows(given.entities)})[issue, model]
    reports = survey.patch(attempt, survey.base(attempt), model, attempt, touched)
    heading = {"analyzer": wildcards.analyzer, "issue": issue, "model": model}
    document = heading | as_document(survey, reports)
    Path(snakemake.output[0]).write_text(json.dumps(document, indent=2))
