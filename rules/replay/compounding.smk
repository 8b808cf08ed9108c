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
        chained_patches=every(chains.CHAINED_PATCHES),
        chained_metrics=every(chains.CHAINED_METRICS),
    output:
        main=compounding.COMPOUNDING.file,
        variants=compounding.COMPOUNDING_VARIANTS.file,
        slopes=compounding.COMPOUNDING_SLOPES.file,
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


rule compounding_tests:
    input:
        stores=per_project(STORE),
        slopes=compounding.COMPOUNDING_SLOPES.file,
    output:
        compounding.COMPOUNDING_TESTS.file,
    log:
        "logs/compounding_tests.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.1),
    params:
        study=PROJECTS_AND_ANALYZERS | {"models": STUDY.registered},
        thresholds=THRESHOLDS,
        catalogue=CATALOGUE,
    message:
        "Testing overwriting and compounding"
    script:
        "../../scripts/replay/compounding_tests.py"


rule chained_pairs:
    input:
        **CHANGES,
        verdicts=every(verification.VERIFICATION),
        chained_patches=every(chains.CHAINED_PATCHES),
        chained_metrics=every(chains.CHAINED_METRICS),
        chained_verdicts=every(chains.CHAINED_VERIFICATION),
    output:
        compounding.CHAINED_PAIRS.file,
    log:
        "logs/chained_pairs.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.2),
    params:
        models=[name for name in STUDY.chained if name in STUDY.registered],
        analyzers=STUDY.per_file_analyzers,
        thresholds=THRESHOLDS,
        catalogue=CATALOGUE,
    message:
        "Pairing the chained attempts with the independent ones"
    script:
        "../../scripts/replay/chained_pairs.py"
