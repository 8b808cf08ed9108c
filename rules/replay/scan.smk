# Tools that read a whole repository: a job per task, release or batch, then one that gathers them.
# Any of these jobs may be rerun, since the tool's own output is cached.

from agentdebt.code.analyzers.registry import ANALYZERS

SCANS = f"{PROJECT}/scans"
SCAN_PLAN = f"{SCANS}/plan.json"
SCANNERS = one_of(STUDY.scanners)
SCAN_INPUTS = {"settings": "results/scanners/{analyzer}.json", "store": STORE}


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
    releases = [] if analyzer in STUDY.squad.tables else states["releases"]
    if "batches" in states:
        batches = expand(rules.scan_batch.output, batch=states["batches"], **wildcards)
        return batches + expand(rules.scan_releases.output if releases else [], **wildcards)
    return [
        *expand(rules.scan.output, issue=states["issues"], **wildcards),
        *expand(rules.scan_release.output, position=releases, **wildcards),
    ]


def stop_private_server():
    """It would also end by itself, half a minute later."""
    if "sonarqube" in STUDY.scanners:
        from agentdebt.code.analyzers.scanners.sonarqube import sharing

        sharing.stop()


rule scanner:
    output:
        SCAN_INPUTS["settings"],
    wildcard_constraints:
        analyzer=SCANNERS,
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


# One job for the study, since Snakemake plans anew after each job of a checkpoint.
checkpoint plan_scans:
    input:
        tasks=every(TASKS),
        tags=every(TAGS),
    output:
        every(SCAN_PLAN),
    resources:
        **whole_study(gb=2, minutes_per_project=0.05),
    params:
        batches=STUDY.batches.model_dump(include={"above", "scans"}),
    message:
        "Listing the states to scan"
    script:
        "../../scripts/replay/plan_scans.py"


rule scan:
    input:
        **SCAN_INPUTS,
        tasks=TASKS,
        patches=per_author(PATCHES),
        entities=per_author(ASSESSMENT["entities"]),
    output:
        f"{SCANS}/{{analyzer}}/issues/{{issue}}.json.gz",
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
        tags=TAGS,
    output:
        f"{SCANS}/{{analyzer}}/releases/{{position}}.json.gz",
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
    resources:
        **needs(gb=8, minutes=30 + STUDY.batches.scans * len(STUDY.authors)),
    message:
        "{wildcards.project}: {wildcards.analyzer} scans the batch {wildcards.batch}"


use rule scan_release as scan_releases with:
    output:
        f"{SCANS}/{{analyzer}}/releases.json.gz",
    resources:
        **needs(gb=8, minutes=240),
    message:
        "{wildcards.project}: {wildcards.analyzer} scans the releases"


rule gather_scans:
    input:
        scans=lambda wildcards: planned_scans(**wildcards),
        squad=lambda wildcards: from_squad(wildcards.analyzer),
    output:
        metrics=per_author(METRICS),
        entity_metrics=per_author(ENTITY_METRICS),
        findings=per_author(FINDINGS),
        releases=RELEASE_METRICS,
        unmeasured=UNMEASURED,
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


# Only on request.
rule scan_report:
    input:
        **SCAN_INPUTS,
        tasks=TASKS,
        patches=PATCHES,
        entities=ASSESSMENT["entities"],
    output:
        f"{PROJECT}/sat/{{analyzer}}/{{issue}}/{{model}}.json",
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
