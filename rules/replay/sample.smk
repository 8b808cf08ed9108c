# From all eligible issues to those that the study attempts.

from agentdebt.replay.tables import findings, stages

if STUDY.sample:

    rule strata:
        input:
            store=STORE,
            issues=stages.ISSUES.file,
            population=stages.POPULATION.file,
        output:
            stages.STRATA.file,
        log:
            "logs/strata/{project}.log",
        group:
            "mining"
        resources:
            **needs(gb=2, minutes=30),
        params:
            roles=roles_of,
        message:
            "{wildcards.project}: stratifying tasks"
        script:
            "../../scripts/replay/strata.py"

    rule sample:
        input:
            population=every(stages.POPULATION),
            strata=every(stages.STRATA),
        output:
            tasks=every(stages.TASKS),
            weights=findings.SAMPLE_WEIGHTS.file,
            sample=findings.SAMPLE.file,
        log:
            "logs/sample.log",
        resources:
            **whole_study(gb=4, minutes_per_project=0.05),
        params:
            projects=list(STUDY.projects),
            settings=STUDY.sample.model_dump(exclude_unset=True),
        message:
            "Drawing the sample"
        script:
            "../../scripts/replay/sample.py"
