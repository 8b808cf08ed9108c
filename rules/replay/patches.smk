# Every author's patches as trees, with their status and the entities that they touch.

from agentdebt.replay.tables import stages


def live_attempts(wildcards):
    if wildcards.model not in STUDY.live:
        return {}
    if (batches := plan_of(wildcards)["batches"]) is None:
        made = expand(rules.attempt.output.summary, issue=keys_of(wildcards), **wildcards)
    else:
        made = expand(BATCH, model=wildcards.model, batch=batches)
    return {"attempts": made, "planned": ancient(KEYS.format(project=wildcards.project))}


def live_plan(wildcards):
    if wildcards.model not in STUDY.live:
        return None
    return {"digest": plan_of(wildcards)["digest"], "ledger": str(STUDY.ledger)}


rule predictions:
    input:
        lambda wildcards: generated(STUDY.models[wildcards.model].predictions),
    output:
        stages.PREDICTIONS.file,
    log:
        "logs/predictions/{model}.log",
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
        tasks=every(stages.TASKS),
        patches=per_project(stages.PATCHES.file),
    output:
        stages.TEST_RESULTS.file,
    log:
        "logs/test_results/{model}.log",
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
        tasks=stages.TASKS.file,
        predictions=lambda wildcards: (
            stages.PREDICTIONS.file if wildcards.model in STUDY.recorded else []
        ),
    output:
        **ASSESSMENT,
    log:
        "logs/patches/{project}/{model}.log",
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
