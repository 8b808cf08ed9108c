# The three research questions, and the account of what was left out.

MODELS_AND_ANALYZERS = {"models": STUDY.registered, "analyzers": STUDY.analyzers}
PROJECTS_AND_ANALYZERS = {"projects": list(STUDY.projects), "analyzers": STUDY.analyzers}
DESIGN = {
    "models": STUDY.registered,
    "tested": bool(STUDY.tested),
    "weighted": bool(STUDY.sample and not STUDY.sample.repositories),
}
# What every patch is and what it changed.
CHANGES = {
    "tasks": every(TASKS),
    "issues": every(rules.links.output.issues),
    "patches": every(PATCHES),
    "tested": expand(TEST_RESULTS, model=STUDY.tested),
    "metrics": every(METRICS),
}


rule localize:
    input:
        **{name: per_author(pattern) for name, pattern in ASSESSMENT.items()},
        store=STORE,
        issues=rules.links.output.issues,
        tasks=TASKS,
    output:
        f"{PROJECT}/localization.parquet",
    group:
        ASSESSING
    resources:
        **needs(gb=4, minutes=90),
    params:
        authors=STUDY.authors,
        roles=roles_of,
        cache=FACTS,
    message:
        "{wildcards.project}: scoring localization"
    script:
        "../../scripts/replay/localize.py"


rule localization:
    input:
        scores=expand(rules.localize.output, project=STUDY.projects),
    output:
        "results/tables/localization.csv",
    resources:
        **whole_study(gb=2, minutes_per_project=0.1),
    params:
        projects=list(STUDY.projects),
    message:
        "Joining the localization scores"
    script:
        "../../scripts/replay/localization.py"


rule debt:
    input:
        **CHANGES,
        findings=every(FINDINGS),
    output:
        debt="results/tables/debt.csv",
        findings="results/tables/findings.csv",
    resources:
        **whole_study(gb=4, minutes_per_project=0.2),
    params:
        study=PROJECTS_AND_ANALYZERS | {"models": STUDY.authors[1:]},
        catalogue=CATALOGUE,
    message:
        "Summarising debt"
    script:
        "../../scripts/replay/debt.py"


rule trajectories:
    input:
        **CHANGES,
        releases=every(RELEASE_METRICS),
    output:
        trajectories="results/tables/trajectories.csv",
        slopes="results/tables/slopes.csv",
    resources:
        **whole_study(gb=4, minutes_per_project=0.2),
    params:
        **PROJECTS_AND_ANALYZERS,
        design=DESIGN,
        catalogue=CATALOGUE,
    message:
        "Tracing trajectories over releases"
    script:
        "../../scripts/replay/trajectories.py"


rule hypotheses:
    input:
        **CHANGES,
        **rules.trajectories.output,
        scores=every(rules.localize.output[0]),
        tags=every(TAGS),
    output:
        tests="results/tables/tests.csv",
        sensitivity="results/tables/sensitivity.csv",
        scores="results/tables/scores.csv",
    resources:
        **whole_study(gb=4, minutes_per_project=0.6),
    params:
        design=DESIGN,
        analyzers=STUDY.analyzers,
        repeats=list(STUDY.repeats),
        thresholds={"alpha": STUDY.alpha, "equivalence": STUDY.equivalence},
        catalogue=CATALOGUE,
    message:
        "Testing the hypotheses"
    script:
        "../../scripts/replay/hypotheses.py"


rule stability:
    input:
        **CHANGES,
        scores=every(rules.localize.output[0]),
        entities=every(ASSESSMENT["entities"]),
        entities_by_lines=every(ASSESSMENT["entities_by_lines"]),
    output:
        "results/tables/stability.csv",
    resources:
        **whole_study(gb=4, minutes_per_project=0.2),
    params:
        study=PROJECTS_AND_ANALYZERS | {"repeats": STUDY.repeats},
        catalogue=CATALOGUE,
    message:
        "Comparing the repetitions"
    script:
        "../../scripts/replay/stability.py"


rule attrition:
    input:
        stores=every(STORE),
        reported=every(REPORTED),
        tags=every(TAGS),
        tasks=every(TASKS),
        patches=every(PATCHES),
        unparsable=every(ASSESSMENT["unparsable"]),
        metrics=every(METRICS),
        releases=every(RELEASE_METRICS),
        unmeasured=every(UNMEASURED),
        predictions=expand(PREDICTIONS, model=STUDY.recorded),
    output:
        projects="results/tables/projects.csv",
        attrition="results/tables/attrition.csv",
        conduct="results/tables/patches.csv",
        attempts="results/tables/attempts.csv",
        dropped="results/tables/dropped.csv",
    resources:
        **whole_study(gb=6, minutes_per_project=0.1),
    params:
        study=PROJECTS_AND_ANALYZERS | {"authors": STUDY.authors},
        catalogue=CATALOGUE,
    message:
        "Accounting for what was left out"
    script:
        "../../scripts/replay/attrition.py"
