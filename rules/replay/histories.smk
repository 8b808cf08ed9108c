# The histories in which a model's patches stand in place of the human's fixes.

from agentdebt.replay.tables import chains, stages, verification

IS_CHECKED = {"compiling": DESIGN["compiled"], "passing": DESIGN["tested"]}


def per_model(table):
    return expand(table.file, model=STUDY.authors[1:], allow_missing=True)


rule steps:
    input:
        store=STORE,
        tasks=stages.TASKS.file,
        tags=stages.TAGS.file,
    output:
        chains.STEPS.file,
    log:
        "logs/steps/{project}.log",
    resources:
        **needs(gb=2, minutes=30),
    params:
        roles=roles_of,
    message:
        "{wildcards.project}: finding where the fixes land"
    script:
        "../../scripts/replay/steps.py"


rule carry:
    input:
        **rules.steps.input,
        steps=chains.STEPS.file,
        patches=per_model(stages.PATCHES),
        verdicts=per_model(verification.VERIFICATION) if STUDY.has_verdicts else [],
    output:
        releases=chains.CARRIED_RELEASES.file,
        tasks=chains.CARRIED_TASKS.file,
    log:
        "logs/carry/{project}.log",
    resources:
        **needs(gb=2, minutes=120),
    params:
        roles=roles_of,
        working=[name for name, is_checked in IS_CHECKED.items() if is_checked],
    message:
        "{wildcards.project}: carrying the patches through the history"
    script:
        "../../scripts/replay/carry.py"
