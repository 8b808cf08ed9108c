# A page per case: the issue, both patches, their verdicts, entities and findings.

from agentdebt.code.analyzers import tables as measured
from agentdebt.code.analyzers.registry import ANALYZERS
from agentdebt.replay.tables import stages, verification

FINDERS = [name for name in STUDY.analyzers if ANALYZERS[name].has_findings]
CASE_FINDINGS = expand(
    per_author([measured.METRICS.file, measured.FINDINGS.file]),
    analyzer=FINDERS,
    allow_missing=True,
)
CASE_VERDICTS = per_author(verification.VERIFICATION.file) if STUDY.has_verdicts else []


rule cases:
    input:
        per_project(CASE_FILES + CASE_FINDINGS + CASE_VERDICTS),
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
        verdicts=STUDY.has_verdicts,
    message:
        "Writing the case pages"
    script:
        "../../scripts/replay/cases.py"


# This is made only on request. It lies outside the folder above, which belongs to that rule alone.
rule case:
    input:
        CASE_FILES + CASE_FINDINGS + CASE_VERDICTS,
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
        verdicts=STUDY.has_verdicts,
    message:
        "Writing {output}"
    script:
        "../../scripts/replay/case.py"
