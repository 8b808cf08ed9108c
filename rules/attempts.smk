# Live agents. Any of these jobs may be rerun: one that finds its key in the ledger calls no model.

import functools
import json

SNAPSHOTS = f"{PROJECT}/snapshots"
# Not the folder as a whole, which asking for one snapshot would create.
SNAPSHOT_LIST = f"{SNAPSHOTS}/issues.txt"
KEYS = f"{PROJECT}/keys.json"
SETUP = "results/setup.json"


def plan_settings(wildcards):
    from agentdebt.agents.live.setup import Setup
    from agentdebt.ledger.spending import Spending

    setup = Setup.of(STUDY)
    return {
        "setup": setup.model_dump_json(),
        "agents": {name: setup.agent(name).terms for name in setup.live},
        "projects": list(STUDY.projects),
        "pay": PAY,
        # Then the plan is what the ledger holds, to which another run may have added.
        "ledger": Spending(STUDY.ledger).total() if PAY == "never" else None,
    }


@functools.cache
def read_keys(file, written):
    return json.loads(Path(file).read_bytes())


def planned(wildcards):
    """The model's keys in the project, by issue."""
    if wildcards.model not in STUDY.live:
        return {}
    checkpoints.plan.get()
    file = Path(KEYS.format(project=wildcards.project))
    return read_keys(file, file.stat().st_mtime_ns)[wildcards.model]


def live_attempts(wildcards):
    return expand(rules.attempt.output.summary, issue=planned(wildcards), **wildcards)


def plan_files(wildcards):
    """Ancient: only its own key reruns an attempt."""
    checkpoints.plan.get()
    files = {"setup": SETUP, "planned": KEYS, "snapshots": SNAPSHOT_LIST, "store": STORE}
    return {name: ancient(file.format(**wildcards)) for name, file in files.items()}


rule snapshots:
    input:
        store=STORE,
        tasks=TASKS,
        issues=rules.links.output.issues,
    output:
        SNAPSHOT_LIST,
    params:
        settings={"prompt": PROMPT.model_dump(), "withhold": STUDY.attempts.withhold},
    message:
        "{wildcards.project}: taking snapshots"
    script:
        "../scripts/snapshots.py"


# A job of its own. Were `plan` the first to see a change, and refused it, the next run would find
# nothing newer than the old patches, and take them for current.
rule setup:
    output:
        SETUP,
    params:
        settings=plan_settings,
    message:
        "Noting the live models' settings"
    script:
        "../scripts/live_setup.py"


# One job for the study, so that a run that would pay twice stops before it has paid at all.
checkpoint plan:
    input:
        setup=SETUP,
        snapshots=every(SNAPSHOT_LIST),
    output:
        every(KEYS),
    params:
        settings=plan_settings,
    message:
        "Planning the attempts"
    script:
        "../scripts/plan.py"


rule attempt:
    input:
        unpack(plan_files),
    output:
        summary=f"{ATTEMPT}/attempt.json",
        diff=f"{ATTEMPT}/patch.diff",
        transcript=f"{ATTEMPT}/transcript.jsonl",
        said=f"{ATTEMPT}/output.log",
    wildcard_constraints:
        model=one_of(STUDY.live),
    resources:
        attempts=1,
    params:
        # Snakemake would not track a function that also takes `input`.
        key=lambda wildcards: planned(wildcards).get(wildcards.issue),
        ledger=str(STUDY.ledger),
    message:
        "{wildcards.project}: {wildcards.model} attempts {wildcards.issue}"
    script:
        "../scripts/attempt.py"
