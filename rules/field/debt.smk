# The debt of the Field study's changes, from the analyzers that measure Replay's patches.

from pathlib import Path

import pyarrow.parquet

from agentdebt.code.analyzers.registry import PER_FILE
from agentdebt.field import tables as field_tables
from agentdebt.field.debt import tables as debt_tables

FIELD_TOOLS = "resources/cache/field/tools/{part}.installed"
DEBT_ANALYZERS = {name: PER_FILE[name] for name in STUDY.field_analyzers}
DEBT_ENVIRONMENTS = {n: own.environment for n, own in DEBT_ANALYZERS.items() if own.environment}
NEEDS_TOOLS = DEBT_ENVIRONMENTS and (FIELD.repositories or FIELD.clones)
FETCHED += expand(FIELD_TOOLS, part=FIELD.parts) if NEEDS_TOOLS else []


def source_keys(wildcards):
    return FIELD.source_of(wildcards.part)


def debt_threads(wildcards, input):
    """Return 1 for a job with few changes, whose time goes into starting up."""
    files = Path(input.pull_requests), Path(input.commits)
    rows = sum(pyarrow.parquet.read_metadata(file).num_rows for file in files if file.exists())
    return 1 if rows < 500 else 4


# Only a history shows its language, and so which tools it needs.
rule field_tools:
    input:
        unpack(part_inputs),
    output:
        touch(FIELD_TOOLS),
    log:
        "logs/field_tools/{part}.log",
    localrule: True
    resources:
        **needs(gb=2, minutes=60),
    params:
        settings=part_settings,
        snapshots=part_snapshots,
        source=source_keys,
        environments=DEBT_ENVIRONMENTS,
    message:
        "{wildcards.part}: installing the analyzers that it needs"
    script:
        "../../scripts/field/field_tools.py"


rule field_debt:
    input:
        unpack(part_inputs),
        tools=FIELD_TOOLS if NEEDS_TOOLS else [],
        pull_requests=field_tables.MEASURED_PART.file,
        commits=field_tables.COMMITS_PART.file,
        repositories=field_tables.REPOSITORIES_PART.file,
    output:
        changes=debt_tables.CHANGES_PART.file,
        metrics=debt_tables.METRICS_PART.file,
        findings=debt_tables.FINDINGS_PART.file,
        ownership=debt_tables.OWNERSHIP_PART.file,
        lives=debt_tables.LIVES_PART.file,
    log:
        "logs/field_debt/{part}.log",
    threads: debt_threads
    resources:
        **needs(gb=8, minutes=240),
    params:
        settings=part_settings,
        source=source_keys,
        analyzers={n: own.arguments(STUDY.keys_of(n)) for n, own in DEBT_ANALYZERS.items()},
        code=[own.code for own in DEBT_ANALYZERS.values()],
        catalogue=CATALOGUE,
        cache="resources/cache/field/facts",
    message:
        "{wildcards.part}: measuring debt"
    script:
        "../../scripts/field/field_debt.py"


rule field_debt_summary:
    input:
        changes=every(debt_tables.CHANGES_PART),
        metrics=every(debt_tables.METRICS_PART),
        findings=every(debt_tables.FINDINGS_PART),
        ownership=every(debt_tables.OWNERSHIP_PART),
        lives=every(debt_tables.LIVES_PART),
    output:
        changes=debt_tables.CHANGES.file,
        statuses=debt_tables.STATUSES.file,
        metric_changes=debt_tables.METRIC_CHANGES.file,
        findings=debt_tables.FINDINGS.file,
        lives=debt_tables.LIVES.file,
        ownership=debt_tables.OWNERSHIP.file,
        survival=debt_tables.SURVIVAL.file,
    log:
        "logs/field_debt_summary.log",
    resources:
        **needs(gb=8, minutes=60),
    params:
        catalogue=CATALOGUE,
    message:
        "Adding up the debt of pull requests"
    script:
        "../../scripts/field/field_debt_summary.py"
