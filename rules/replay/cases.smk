# A page per case: the issue, both patches, their entities and their findings.

from agentdebt.code.analyzers.registry import ANALYZERS

FINDERS = [name for name in STUDY.analyzers if ANALYZERS[name].has_findings]
EVERY_ROLES = {name: project.roles.model_dump() for name, project in STUDY.projects.items()}
# What a project's cases are read from.
CASE_FILES = [
    STORE,
    TASKS,
    rules.links.output.issues,
    rules.localize.output[0],
    *per_author(list(ASSESSMENT.values())),
]
CASE_FINDINGS = expand(per_author([METRICS, FINDINGS]), analyzer=FINDERS, allow_missing=True)


rule cases:
    input:
        expand(CASE_FILES + CASE_FINDINGS, project=STUDY.projects),
        candidates=expand(PATCHES, project=STUDY.projects, model=STUDY.registered),
    output:
        page="results/cases/index.html",
        folder=directory("results/cases/pages"),
    resources:
        **whole_study(gb=4, minutes_per_project=0.2),
    params:
        roles=EVERY_ROLES,
        analyzers=FINDERS,
    message:
        "Writing the case pages"
    script:
        "../../scripts/replay/cases.py"


# On request. It lies outside the folder above, which belongs to that rule alone.
rule case:
    input:
        CASE_FILES + CASE_FINDINGS,
        tasks=TASKS,
    output:
        f"{PROJECT}/cases/{{issue}}/{{model}}.html",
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
