# Whether debt compounds: the trajectories added up, carried and chained, and their tests.

from agentdebt.replay.tables import chains, compounding, stages, verification

ACCOUNTS = {"carried": every(chains.CARRIED_RELEASES), "chained": every(chains.CHAINED_RELEASES)}


rule compounding:
    input:
        **CHANGES,
        **ACCOUNTS,
        verdicts=every(verification.VERIFICATION),
        releases=every(stages.RELEASES),
        measured=every(chains.HISTORY_METRICS),
    output:
        main=compounding.COMPOUNDING.file,
        variants=compounding.COMPOUNDING_VARIANTS.file,
    log:
        "logs/compounding.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.2),
    params:
        **PROJECTS_AND_ANALYZERS,
        design=DESIGN | {"models": STUDY.authors[1:]},
        per_file=STUDY.per_file_analyzers,
        catalogue=CATALOGUE,
    message:
        "Setting the models' releases against the human's"
    script:
        "../../scripts/replay/compounding.py"


rule accounts:
    input:
        **ACCOUNTS,
        carried_tasks=every(chains.CARRIED_TASKS),
        chained_tasks=every(chains.CHAINED_TASKS),
    output:
        releases=compounding.HISTORIES.file,
        tasks=compounding.HISTORY_TASKS.file,
    log:
        "logs/accounts.log",
    resources:
        **whole_study(gb=2, minutes_per_project=0.05),
    params:
        projects=list(STUDY.projects),
    message:
        "Joining the accounts of the models' histories"
    script:
        "../../scripts/replay/accounts.py"
