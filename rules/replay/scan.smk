# Tools that read a whole repository: a job per task, release or batch, then one that gathers them.
# Any of these jobs may be rerun, since the tool's own output is cached.

import json
from pathlib import Path

from agentdebt.code.analyzers import tables as measured
from agentdebt.code.analyzers.registry import ANALYZERS, reads
from agentdebt.replay.tables import stages

SCANS = f"{PROJECT}/scans"
SCAN_PLAN = f"{SCANS}/plan.json"
SCANNERS = one_of(name for name, keys in STUDY.scanners.items() if keys.scans_whole)
SCAN_INPUTS = {"settings": SCANNER_NOTE, "store": STORE}


def scanner_section(wildcards):
    return STUDY.scanners[wildcards.analyzer].model_dump(mode="json")


def scanner_version(wildcards):
    from agentdebt.study.protocol.versions import analyzer_versions

    return analyzer_versions(wildcards.analyzer, STUDY.scanners[wildcards.analyzer])


def scanner_code(wildcards):
    return ANALYZERS[wildcards.analyzer].scanner


SCAN_PARAMS = {"section": scanner_section, "roles": roles_of, "catalogue": CATALOGUE}
SCAN_PARAMS["code"] = scanner_code


def planned_scans(project, analyzer):
    wait_for(checkpoints.plan_scans)
    wildcards = {"project": project, "analyzer": analyzer}
    states = json.loads(Path(SCAN_PLAN.format(project=project)).read_bytes())
    if not reads(analyzer, states["language"]):
        return []
    releases = [] if analyzer in STUDY.squad.tables else states["releases"]
    if "batches" in states:
        batches = expand(rules.scan_batch.output, batch=states["batches"], **wildcards)
        return batches + expand(rules.scan_releases.output if releases else [], **wildcards)
    return [
        *expand(rules.scan.output, issue=states["issues"], **wildcards),
        *expand(rules.scan_release.output, position=releases, **wildcards),
    ]


rule scanner:
    output:
        SCAN_INPUTS["settings"],
    log:
        "logs/scanner/{analyzer}.log",
    wildcard_constraints:
        analyzer=one_of(STUDY.scanners),
    localrule: True
    resources:
        **needs(gb=4, minutes=60),
    params:
        section=scanner_section,
        version=scanner_version,
        code=scanner_code,
    message:
        "Preparing {wildcards.analyzer}"
    script:
        "../../scripts/replay/scanner.py"


FETCHED += expand(rules.scanner.output, analyzer=STUDY.scanners)


# One job plans the whole study, since Snakemake plans anew after each job of a checkpoint.
checkpoint plan_scans:
    input:
        stores=per_project(STORE),
        tasks=every(stages.TASKS),
        tags=every(stages.TAGS),
    output:
        per_project(SCAN_PLAN),
    log:
        "logs/plan_scans.log",
    resources:
        **whole_study(gb=2, minutes_per_project=0.05),
    params:
        batches=STUDY.batches.model_dump(include={"above", "scans"}),
        evolution=STUDY.evolution,
    message:
        "Listing the states to scan"
    script:
        "../../scripts/replay/plan_scans.py"


rule scan:
    input:
        **SCAN_INPUTS,
        tasks=stages.TASKS.file,
        patches=per_author(stages.PATCHES.file),
        entities=per_author(ASSESSMENT["entities"]),
    output:
        f"{SCANS}/{{analyzer}}/issues/{{issue}}.json.gz",
    log:
        "logs/scan/{project}/{analyzer}/{issue}.log",
    wildcard_constraints:
        analyzer=SCANNERS,
    resources:
        **needs(gb=8, minutes=60),
    params:
        **SCAN_PARAMS,
        authors=STUDY.authors,
    message:
        "{wildcards.project}: {wildcards.analyzer} scans {wildcards.issue}"
    script:
        "../../scripts/replay/scan.py"


rule scan_release:
    input:
        **SCAN_INPUTS,
        tags=stages.TAGS.file,
    output:
        f"{SCANS}/{{analyzer}}/releases/{{position}}.json.gz",
    log:
        "logs/scan_release/{project}/{analyzer}/{position}.log",
    wildcard_constraints:
        analyzer=SCANNERS,
        position=r"\d+",
    resources:
        **needs(gb=8, minutes=60),
    params:
        **SCAN_PARAMS,
    message:
        "{wildcards.project}: {wildcards.analyzer} scans release {wildcards.position}"
    script:
        "../../scripts/replay/scan_release.py"


use rule scan as scan_batch with:
    output:
        f"{SCANS}/{{analyzer}}/batches/{{batch}}.json.gz",
    log:
        "logs/scan_batch/{project}/{analyzer}/{batch}.log",
    resources:
        **needs(gb=8, minutes=30 + STUDY.batches.scans * len(STUDY.authors)),
    message:
        "{wildcards.project}: {wildcards.analyzer} scans the batch {wildcards.batch}"


use rule scan_release as scan_releases with:
    output:
        f"{SCANS}/{{analyzer}}/releases.json.gz",
    log:
        "logs/scan_releases/{project}/{analyzer}.log",
    resources:
        **needs(gb=8, minutes=240),
    message:
        "{wildcards.project}: {wildcards.analyzer} scans the releases"


rule gather_scans:
    input:
        patches=per_author(stages.PATCHES.file),  # By this, reruns.smk knows that the job follows them.
        scans=lambda wildcards: planned_scans(**wildcards),
        squad=lambda wildcards: from_squad(wildcards.analyzer),
    output:
        **{name: per_author(table.file) for name, table in measured.BY_PATCH.items()},
        releases=stages.RELEASES.file,
        unmeasured=stages.UNMEASURED.file,
    log:
        "logs/gather_scans/{project}/{analyzer}.log",
    wildcard_constraints:
        analyzer=SCANNERS,
    resources:
        **needs(gb=4, minutes=30),
    params:
        authors=STUDY.authors,
    message:
        "{wildcards.project}: gathering the scans of {wildcards.analyzer}"
    script:
        "../../scripts/replay/gather_scans.py"


# This is made only on request.
rule scan_report:
    input:
        **SCAN_INPUTS,
        tasks=stages.TASKS.file,
        patches=stages.PATCHES.file,
        entities=ASSESSMENT["entities"],
    output:
        f"{PROJECT}/sat/{{analyzer}}/{{issue}}/{{model}}.json",
    log:
        "logs/scan_report/{project}/{analyzer}/{issue}/{model}.log",
    wildcard_constraints:
        analyzer=SCANNERS,
    resources:
        **needs(gb=8, minutes=60),
    params:
        **SCAN_PARAMS,
    message:
        "Writing {output}"
    script:
        "../../scripts/replay/scan_report.py"
