"""Gather the debt of the Field study's changes, and say who owns it and how long it lasts."""

from agentdebt.core.runtime.jobs import job
from agentdebt.field.debt import summary, tables

given, params, output = snakemake.input, snakemake.params, snakemake.output
with job(snakemake):
    changes = tables.CHANGES_PART.gather(given.changes)
    lives = summary.introduced_lives(given.lives)
    metrics = summary.primary_metrics(params.catalogue, changes)
    owned = tables.OWNERSHIP_PART.gather(given.ownership)

    tables.CHANGES.write(changes, output.changes)
    tables.STATUSES.write(summary.statuses(changes), output.statuses)
    tables.METRIC_CHANGES.write(
        summary.metric_changes(given.metrics, changes, metrics), output.metric_changes
    )
    tables.FINDINGS.write(tables.FINDINGS_PART.gather(given.findings), output.findings)
    tables.LIVES.write(lives, output.lives)
    tables.OWNERSHIP.write(summary.shares(owned), output.ownership)
    tables.SURVIVAL.write(summary.survival(lives), output.survival)
