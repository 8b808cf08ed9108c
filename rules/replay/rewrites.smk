# How soon people rewrite the lines of the models' patches, and those of their own fixes.

from agentdebt.replay.tables import chains, rewrites


rule line_fates:
    input:
        **rules.steps.input,
        steps=chains.STEPS.file,
        outcomes=[chains.CARRIED_TASKS.file, *per_chain(chains.CHAINED_TASKS.file)],
        patches=rules.carry.input.patches,
        chained=per_chain(chains.CHAINED_PATCHES.file),
    output:
        rewrites.LINE_FATES.file,
    log:
        "logs/line_fates/{project}.log",
    resources:
        **needs(gb=2, minutes=60),
    params:
        roles=roles_of,
    message:
        "{wildcards.project}: following the added lines through the history"
    script:
        "../../scripts/replay/line_fates.py"


rule rewrites:
    input:
        every(rewrites.LINE_FATES),
    output:
        rewrites.REWRITES.file,
    log:
        "logs/rewrites.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.05),
    params:
        projects=list(STUDY.projects),
        histories=[
            *((model, chains.CARRIED) for model in STUDY.authors[1:]),
            *((model, chains.CHAINED) for model in STUDY.chained),
        ],
    message:
        "Saying how soon people rewrite the lines"
    script:
        "../../scripts/replay/rewrites.py"
