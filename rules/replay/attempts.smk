# Live agents. Any of these jobs may be rerun: one that finds its key in the ledger calls no model.

from agentdebt.replay.attempts.batches import holds

SNAPSHOTS = f"{PROJECT}/snapshots"
# Not the folder as a whole, which asking for one snapshot would create.
SNAPSHOT_LIST = f"{SNAPSHOTS}/issues.txt"
KEYS = f"{PROJECT}/keys.json"
SETUP = "results/setup.json"
OUTLINE = "results/plan.json"
BATCH = "results/batches/{model}/{batch}.tsv"
# Most need far less than their limit, for which a cluster's second retry has room.
ATTEMPT_GB = max(2, (STUDY.attempts.limits.memory_gb + 1) / 4)


def plan_settings(wildcards):
    from agentdebt.replay.attempts.setup import Setup

    setup = Setup.of(STUDY)
    return {
        "setup": setup.model_dump_json(),
        "agents": {name: setup.agent(name).terms for name in setup.live},
        "answers": setup.answers(),
        "projects": list(STUDY.projects),
        "pay": PAY,
        # Then the plan is what the ledger holds, to which another run may have added.
        "ledger": Spending(STUDY.ledger).total() if PAY == "never" else None,
    }


def outline():
    wait_for(checkpoints.plan)
    return read_json(OUTLINE)


def planned(wildcards):
    """The model's keys in the project, by issue. A large study's would fill the memory."""
    wait_for(checkpoints.plan)
    return read_json(KEYS.format(project=wildcards.project))[wildcards.model]


def batches_of(wildcards):
    """None if the model has a job per attempt."""
    return outline()["projects"][wildcards.project][wildcards.model]["batches"]


def live_attempts(wildcards):
    if wildcards.model not in STUDY.live:
        return {}
    if (batches := batches_of(wildcards)) is None:
        made = expand(rules.attempt.output.summary, issue=planned(wildcards), **wildcards)
    else:
        made = expand(BATCH, model=wildcards.model, batch=batches)
    return {"attempts": made, "planned": ancient(KEYS.format(project=wildcards.project))}


def live_plan(wildcards):
    if wildcards.model not in STUDY.live:
        return None
    digest = outline()["projects"][wildcards.project][wildcards.model]["digest"]
    return {"digest": digest, "ledger": str(STUDY.ledger)}


def attempt_files(wildcards):
    """Ancient: only its own key reruns an attempt. Only a batch starts a server."""
    wait_for(checkpoints.plan)
    files = {"setup": SETUP, "planned": KEYS, "snapshots": SNAPSHOT_LIST, "store": STORE}
    files = {name: ancient(file.format(**wildcards)) for name, file in files.items()}
    if wildcards.model in STUDY.served:
        own = [b for b in batches_of(wildcards) if holds(b, (wildcards.project, wildcards.issue))]
        files["batch"] = expand(BATCH, model=wildcards.model, batch=own)
    return files


rule install_agents:
    output:
        touch("resources/cache/tools/agents.installed"),
    resources:
        **needs(gb=2, minutes=30),
    params:
        sandbox=ROOT / "envs/sandbox.yaml",
        agents=STUDY.pinned_agents,
    message:
        "Installing the agents and their sandbox"
    script:
        "../../scripts/replay/install_agents.py"


rule snapshots:
    input:
        store=STORE,
        tasks=TASKS,
        issues=rules.links.output.issues,
    output:
        SNAPSHOT_LIST,
    resources:
        **needs(gb=2, minutes=20),
    params:
        settings={"prompt": PROMPT.model_dump(), "withhold": STUDY.attempts.withhold},
    message:
        "{wildcards.project}: taking snapshots"
    script:
        "../../scripts/replay/snapshots.py"


# A job of its own. Were `plan` the first to see a change, and refused it, the next run would find
# nothing newer than the old patches, and take them for current.
rule setup:
    output:
        SETUP,
    resources:
        **needs(gb=1, minutes=5),
    params:
        settings=plan_settings,
    message:
        "Noting the live models' settings"
    script:
        "../../scripts/replay/live_setup.py"


# One job for the study, so that a run that would pay twice stops before it has paid at all.
checkpoint plan:
    input:
        setup=SETUP,
        snapshots=every(SNAPSHOT_LIST),
        tools=[] if PAY == "never" else rules.install_agents.output,
    output:
        planned=every(KEYS),
        outline=OUTLINE,
    resources:
        **whole_study(gb=6, minutes_per_project=0.2),
    params:
        settings=plan_settings,
        batches=STUDY.batches.model_dump(include={"above", "attempts"}),
        receipts=lambda _: BATCH,
    message:
        "Planning the attempts"
    script:
        "../../scripts/replay/plan.py"


rule attempt:
    input:
        unpack(attempt_files),
    output:
        summary=f"{ATTEMPT}/attempt.json",
        diff=f"{ATTEMPT}/patch.diff",
        transcript=f"{ATTEMPT}/transcript.jsonl",
        said=f"{ATTEMPT}/output.log",
    wildcard_constraints:
        model=one_of(STUDY.live),
    resources:
        **needs(gb=ATTEMPT_GB, minutes=15 + STUDY.attempts.limits.minutes),
        attempts=1,
    params:
        # Snakemake would not track a function that also takes `input`.
        key=lambda wildcards: planned(wildcards).get(wildcards.issue),
        ledger=lambda _: str(STUDY.ledger),
    message:
        "{wildcards.project}: {wildcards.model} attempts {wildcards.issue}"
    script:
        "../../scripts/replay/attempt.py"
