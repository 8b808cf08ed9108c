# The explorer of cases, and a page per case: the issue, both patches, and all that is known of them.

from agentdebt.code.analyzers import tables as measured
from agentdebt.code.analyzers.registry import ANALYZERS
from agentdebt.replay.tables import answers, stages, verification

FINDERS = [name for name in STUDY.analyzers if ANALYZERS[name].has_findings]
CASE_RESULTS = [
    *CASE_FILES,
    *expand(per_author(measured.METRICS.file), analyzer=STUDY.analyzers, allow_missing=True),
    *expand(per_author(measured.FINDINGS.file), analyzer=FINDERS, allow_missing=True),
    *(per_author(verification.VERIFICATION.file) if STUDY.has_verdicts else []),
]
CASE_CONTENTS = {
    "shown": {"models": STUDY.authors[1:], "finders": FINDERS, "verdicts": STUDY.has_verdicts},
    "analyzers": STUDY.analyzers,
    "catalogue": CATALOGUE,
}


rule cases:
    input:
        per_project(CASE_RESULTS),
        stores=per_project(STORE),
        differences=answers.DIFFERENCES.file,
        rule_answers=answers.RULE_ANSWERS.file,
    output:
        page="results/cases/index.html",
        folder=directory("results/cases/pages"),
    log:
        "logs/cases.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.5),
    params:
        **CASE_CONTENTS,
        roles=ALL_ROLES,
    message:
        "Writing the explorer and the case pages"
    script:
        "../../scripts/replay/cases.py"


# This is made only on request. It lies outside the folder above, which belongs to that rule alone.
rule case:
    input:
        CASE_RESULTS,
        differences=answers.DIFFERENCES.file,
        explorer=rules.cases.output.page,  # The page's links lead there.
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
        **CASE_CONTENTS,
        roles=roles_of,
    message:
        "Writing {output}"
    script:
        "../../scripts/replay/case.py"
