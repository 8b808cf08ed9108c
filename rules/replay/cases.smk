# A page per case: the issue, both patches, their entities and their findings.

from agentdebt.code.analyzers import tables as measured
from agentdebt.code.analyzers.registry import ANALYZERS
from agentdebt.replay.tables import stages

FINDERS = [name for name in STUDY.analyzers if ANALYZERS[name].has_findings]
CASE_FINDINGS = expand(
    per_author([measured.METRICS.file, measured.FINDINGS.file]),
    analyzer=FINDERS,
    allow_missing=True,
)


rule cases:
    input:
        per_project(CASE_FILES + CASE_FINDINGS),
        candidates=expand(stages.PATCHES.file, project=STUDY.projects, model=STUDY.registered),
    output:
        page="results/cases/index.html",
        folder=directory("results/cases/pages"),
    log:
        "logs/cases.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.2),
    params:
        roles=ALL_ROLES,
        analyzers=FINDERS,
    message:
        "Writing the case pages"
    script:
        "../../scripts/replay/cases.py"


# This is made only on request. It lies outside the folder above, which belongs to that rule alone.
rule case:
    input:
        CASE_FILES + CASE_FINDINGS,
        tasks=stages.TASKS.file,
    output:
        f"{PROJECT}/cases/{{issue}}/{{model}}.html",
    log:
        "logs/case/{project}/{issue}/{model}.log",
    wildcard_constraints:
        model=one_of([*STUDY.registered, *STUDY.repeats]),
    resources:
        **needs(gb=2, minutes=15),
    params:
        roles=roles_of,
        analyzers=FINDERS,
    message:
        "Writing {output}"
    script:
        "../../scripts/replay/case.py"
