"""Measure the debt of the changes in some of the Field study's repositories."""

from collections import defaultdict
from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.field.debt.measure import DebtRows, Measuring, measure_debt
from agentdebt.field.repositories import repositories_of
from agentdebt.field.tables import COMMITS_PART, MEASURED_PART, REPOSITORIES_PART

given, params, rows = snakemake.input, snakemake.params, DebtRows()
with job(snakemake):
    places = Path(params.catalogue), Path(params.cache)
    measuring = Measuring(params.analyzers, *places, snakemake.threads, **params.source)
    about = {row["repository"]: row for row in REPOSITORIES_PART.rows(given.repositories)}
    changes = defaultdict(list)
    for row in MEASURED_PART.rows(given.pull_requests):
        changes[row["repository"]].append(row | {"lone": False})
    for row in COMMITS_PART.rows(given.commits):
        changes[row["repository"]].append(row | {"lone": True, "number": None})
    for own in counted(repositories_of(given.aidev, **params.settings), "repositories done"):
        rows.absorb(measure_debt(own, about[own.name], changes[own.name], measuring))
    for name, file in snakemake.output.items():
        getattr(rows, name).write(file)
