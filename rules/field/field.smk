# The Field study: pull requests in the wild.

from pathlib import Path

from agentdebt.core.config.section import is_address
from agentdebt.core.ledger.snapshots import latest_snapshot
from agentdebt.field import tables as field_tables
from agentdebt.field.debt import tables as debt_tables

AIDEV_DOWNLOADED = "resources/cache/field/aidev.downloaded"
AIDEV_DOWNLOADS = [AIDEV_DOWNLOADED] if FIELD.aidev and is_address(FIELD.aidev) else []
FETCHED += expand(FIELD_FETCHED, part=[*filter(FIELD.fetched_for, FIELD.parts)]) + AIDEV_DOWNLOADS


def aidev_state(wildcards):
    if AIDEV_DOWNLOADS:
        return str(latest_snapshot(STUDY.ledger, FIELD.aidev))
    return sorted(Path(FIELD.aidev).glob("*.*"))


rule field:
    input:
        "results/field.html",
        [] if FIELD.judge else PAIR_PAGES,  # This target pays for nothing.
    message:
        "The Field study is up to date"


rule field_download:
    output:
        touch(AIDEV_DOWNLOADED),
    log:
        "logs/field_download.log",
    localrule: True
    resources:
        **needs(gb=2, minutes=120),
    params:
        place=lambda _: FIELD.aidev,
        ledger=lambda _: str(STUDY.ledger),
        state=aidev_state,
    message:
        "Downloading AIDev"
    script:
        "../../scripts/field/field_download.py"


rule field_index:
    input:
        AIDEV_DOWNLOADS,
    output:
        AIDEV_INDEX,
    log:
        "logs/field_index.log",
    localrule: True
    resources:
        **needs(gb=8, minutes=120),
    params:
        place=lambda _: FIELD.aidev,
        ledger=lambda _: str(STUDY.ledger),
        date_order=FIELD.date_order,
        state=aidev_state,
    message:
        "Reading AIDev's tables"
    script:
        "../../scripts/field/field_index.py"


rule field_fetch:
    input:
        aidev=AIDEV_INDEX if FIELD.aidev else [],
    output:
        touch(FIELD_FETCHED),
    log:
        "logs/field_fetch/{part}.log",
    localrule: True
    resources:
        **needs(gb=4, minutes=1440),
    params:
        settings=part_settings,
        snapshots=part_snapshots,
    message:
        "{wildcards.part}: fetching histories and pull requests"
    script:
        "../../scripts/field/field_fetch.py"


rule field_measure:
    input:
        unpack(part_inputs),
    output:
        pull_requests=field_tables.MEASURED_PART.file,
        commits=field_tables.COMMITS_PART.file,
        smells=field_tables.SMELLY_LINES_PART.file,
        repositories=field_tables.REPOSITORIES_PART.file,
    log:
        "logs/field_measure/{part}.log",
    resources:
        **needs(gb=4, minutes=240),
    params:
        settings=part_settings,
        snapshots=part_snapshots,
        refs=part_refs,
    message:
        "{wildcards.part}: measuring pull requests"
    script:
        "../../scripts/field/field_measure.py"


rule field_compare:
    input:
        pull_requests=every(field_tables.MEASURED_PART),
        commits=every(field_tables.COMMITS_PART),
        smells=every(field_tables.SMELLY_LINES_PART),
        repositories=every(field_tables.REPOSITORIES_PART),
    output:
        repositories=field_tables.REPOSITORIES.file,
        attrition=field_tables.ATTRITION.file,
        summary=field_tables.SUMMARY.file,
        tests=field_tables.TESTS.file,
        balance=field_tables.BALANCE.file,
        pull_requests=field_tables.PULL_REQUESTS.file,
        commits=field_tables.COMMITS.file,
        smells=field_tables.SMELLY_LINES.file,
    log:
        "logs/field_compare.log",
    resources:
        **needs(gb=4, minutes=60),
    params:
        reference=FIELD.reference,
        baseline=FIELD.baseline,
        seed=FIELD.seed,
        alpha=STUDY.alpha,
    message:
        "Comparing the cohorts of pull requests"
    script:
        "../../scripts/field/field_compare.py"


# What the pages are made from.
FIELD_TABLES = [*rules.field_compare.output]
FIELD_TABLES += [file for table in debt_tables.OF_THE_STUDY for file in every(table)]


rule field_answers:
    input:
        pull_requests=field_tables.PULL_REQUESTS.file,
        changes=every(debt_tables.CHANGES),
        metric_changes=every(debt_tables.METRIC_CHANGES),
    output:
        field_tables.ANSWERS.file,
    log:
        "logs/field_answers.log",
    resources:
        **needs(gb=4, minutes=30),
    params:
        answering=ANSWERING,
    message:
        "Comparing each agent with like pull requests"
    script:
        "../../scripts/field/field_answers.py"


rule field_explorer:
    input:
        tables=FIELD_TABLES,
    output:
        "results/field/changes.html",
    log:
        "logs/field_explorer.log",
    resources:
        **needs(gb=4, minutes=15),
    params:
        catalogue=CATALOGUE,
        github=FIELD.on_github,
    message:
        "Writing the explorer of pull requests"
    script:
        "../../scripts/field/field_explorer.py"


rule field_report:
    input:
        tables=FIELD_TABLES,
        answers=rules.field_answers.output,
        explorer=rules.field_explorer.output,
    output:
        section=SECTIONS["field"],
        figures=gathered("results/field/figures", "svg|pdf", "Field: figures", "part"),
        paper=gathered("results/field/paper", "csv|tex", "Field: tables", "part"),
    log:
        "logs/field_report.log",
    resources:
        **needs(gb=4, minutes=15),
    params:
        study=STUDY.model_dump(include={"title", "alpha"})
        | {"reference": FIELD.reference, "window": FIELD.window},
        catalogue=CATALOGUE,
    message:
        "Writing the Field study's report"
    script:
        "../../scripts/field/field_report.py"
