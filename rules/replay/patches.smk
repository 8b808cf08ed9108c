# Every author's patches as trees, with their status and the entities that they touch.

PREDICTIONS = "results/predictions/{model}.parquet"
TEST_RESULTS = "results/test_results/{model}.parquet"
ASSESSMENT = {
    name: f"{PROJECT}/{name}/{{model}}.parquet"
    for name in ("patches", "entities", "entities_by_lines", "unparsable")
}
# A group that spans a checkpoint keeps its earlier jobs in Snakemake's cache, and may then be
# submitted before the attempts.
ASSESSING = None if STUDY.live else "assessing"


rule predictions:
    input:
        lambda wildcards: generated(STUDY.models[wildcards.model].predictions),
    output:
        PREDICTIONS,
    resources:
        **needs(gb=4, minutes=20),
    params:
        file=lambda wildcards: STUDY.models[wildcards.model].predictions,
    message:
        "{wildcards.model}: reading predictions"
    script:
        "../../scripts/replay/predictions.py"


rule test_results:
    input:
        tasks=every(TASKS),
        patches=expand(PATCHES, project=STUDY.projects, allow_missing=True),
    output:
        TEST_RESULTS,
    wildcard_constraints:
        model=one_of(STUDY.tested),
    resources:
        **whole_study(gb=2, minutes_per_project=0.05),
    params:
        file=lambda wildcards: STUDY.models[wildcards.model].test_results,
        ledger=lambda _: str(STUDY.ledger),
    message:
        "{wildcards.model}: reading test results"
    script:
        "../../scripts/replay/tested.py"


rule patches:
    input:
        unpack(live_attempts),
        store=STORE,
        tasks=TASKS,
        predictions=lambda wildcards: PREDICTIONS if wildcards.model in STUDY.recorded else [],
    output:
        **ASSESSMENT,
    group:
        ASSESSING
    resources:
        **needs(gb=2, minutes=60),
    params:
        roles=roles_of,
        planned=live_plan,
    message:
        "{wildcards.project}: assessing the patches of {wildcards.model}"
    script:
        "../../scripts/replay/patches.py"
