"""Summarise what each model's patches add, beside the human's."""

from agentdebt.code.analyzers.tables import FINDINGS
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.analysis.changes import read_changes
from agentdebt.replay.analysis.debt import count_findings, summarise
from agentdebt.replay.analysis.design import Design
from agentdebt.replay.analysis.patch_matrix import read_patch_matrix
from agentdebt.replay.analysis.study_metrics import read_metrics
from agentdebt.replay.tables.findings import DEBT, FINDINGS_BY_RULE

given, output, study = snakemake.input, snakemake.output, snakemake.params.study
with job(snakemake):
    metrics = read_metrics(snakemake.params.catalogue, study["analyzers"], given.stores)
    design = Design(study["models"], metrics.listed)
    changes = read_changes(given.metrics, read_patch_matrix(given, design.models), metrics)
    DEBT.write(summarise(changes, design), output.debt)
    findings = (FINDINGS.gather(given.findings, project) for project in study["projects"])
    FINDINGS_BY_RULE.write(count_findings(findings, changes, design, metrics), output.findings)
