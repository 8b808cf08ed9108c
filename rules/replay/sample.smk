# From all eligible issues to those that the study attempts.

if STUDY.sample:

    rule strata:
        input:
            store=STORE,
            issues=rules.links.output.issues,
            population=rules.tasks.output.tasks,
        output:
            f"{PROJECT}/strata.parquet",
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
            population=every(rules.tasks.output.tasks),
            strata=every(rules.strata.output[0]),
        output:
            tasks=every(TASKS),
            weights="results/tables/weights.csv",
            sample="results/tables/sample.csv",
        resources:
            **whole_study(gb=4, minutes_per_project=0.05),
        params:
            projects=list(STUDY.projects),
            settings=STUDY.sample.model_dump(exclude_unset=True),
        message:
            "Drawing the sample"
        script:
            "../../scripts/replay/sample.py"
