# Which patches work, by the verification and by imported test results.

from agentdebt.replay.tables import stages, verification

EVIDENCE = {
    "patches": every(stages.PATCHES),
    "verified": every(verification.VERIFIED),
    "tested": every(stages.TEST_RESULTS),
}


rule verdicts:
    input:
        patches=per_author(stages.PATCHES.file),
        verified=[verification.VERIFIED.file] if STUDY.verify else [],
        tested=EVIDENCE["tested"],
    output:
        per_author(verification.VERIFICATION.file),
    log:
        "logs/verdicts/{project}.log",
    resources:
        **needs(gb=2, minutes=15),
    message:
        "{wildcards.project}: writing each author's verdicts"
    script:
        "../../scripts/replay/verdicts.py"


rule rates:
    input:
        **EVIDENCE,
        tasks=every(stages.TASKS),
    output:
        verification.RATES.file,
    log:
        "logs/rates.log",
    resources:
        **whole_study(gb=2, minutes_per_project=0.05),
    params:
        verified=STUDY.authors if STUDY.verify else [],
        tested=STUDY.tested,
        alpha=STUDY.alpha,
    message:
        "Counting the patches that work"
    script:
        "../../scripts/replay/rates.py"


rule disagreements:
    input:
        **EVIDENCE,
    output:
        verification.DISAGREEMENTS.file,
    log:
        "logs/disagreements.log",
    resources:
        **whole_study(gb=2, minutes_per_project=0.05),
    params:
        projects=list(STUDY.projects),
        tested=STUDY.tested,
    message:
        "Comparing the verdicts with the imported results"
    script:
        "../../scripts/replay/disagreements.py"
