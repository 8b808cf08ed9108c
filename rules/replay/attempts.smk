# Live agents. Any of these jobs may be rerun: one that finds its key in the ledger calls no model.

from agentdebt.core.ledger.spending import Spending
from agentdebt.replay.attempts.batches import holds
from agentdebt.replay.tables import stages

SETUP = "results/setup.json"
# Most attempts need far less memory than their limit, which a cluster's second retry reaches.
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
        # With `pay=never` the plan is what the ledger holds, to which another run may have added.
        "ledger": Spending(STUDY.ledger).total() if PAY == "never" else None,
    }


def attempt_files(wildcards):
    """Return an attempt's inputs. They are ancient, so that only its own key reruns it.

    A served model's attempt is copied from its batch, since only a batch starts a server.
    """
    wait_for(checkpoints.plan)
    files = {"setup": SETUP, "planned": KEYS, "snapshots": SNAPSHOT_LIST, "store": STORE}
    files = {name: ancient(file.format(**wildcards)) for name, file in files.items()}
    if wildcards.model in STUDY.served:
        task = wildcards.project, wildcards.issue
        own = [batch for batch in plan_of(wildcards)["batches"] if holds(batch, task)]
        files["batch"] = expand(BATCH, model=wildcards.model, batch=own)
    return files


rule install_agents:
    output:
        touch("resources/cache/tools/agents.installed"),
    log:
        "logs/install_agents.log",
    localrule: True
    resources:
        **needs(gb=2, minutes=30),
    params:
        environment=ROOT / "envs/sandbox.yaml",
        agents=STUDY.pinned_agents,
    message:
        "Installing the agents and their sandbox"
    script:
        "../../scripts/replay/install.py"


FETCHED += rules.install_agents.output if STUDY.live else []


# The output is not the whole folder, which asking for one snapshot would create.
rule snapshots:
    input:
        store=STORE,
        tasks=stages.TASKS.file,
        issues=stages.ISSUES.file,
    output:
        SNAPSHOT_LIST,
    log:
        "logs/snapshots/{project}.log",
    resources:
        **needs(gb=2, minutes=20),
    params:
        settings={"prompt": PROMPT.model_dump(), "withhold": STUDY.attempts.withhold},
    message:
        "{wildcards.project}: taking snapshots"
    script:
        "../../scripts/replay/snapshots.py"


# This is a job of its own. If `plan` were the first to see a change, and refused it, the next run
# would find nothing newer than the old patches, and take them for current.
rule setup:
    output:
        SETUP,
    log:
        "logs/setup.log",
    localrule: True
    resources:
        **needs(gb=1, minutes=5),
    params:
        settings=plan_settings,
    message:
        "Noting the live models' settings"
    script:
        "../../scripts/replay/live_setup.py"


# One job plans the whole study, so that a run that would pay twice stops before it has paid at all.
checkpoint plan:
    input:
        setup=SETUP,
        snapshots=per_project(SNAPSHOT_LIST),
        tools=[] if PAY == "never" else rules.install_agents.output,
    output:
        planned=per_project(KEYS),
        outline=OUTLINE,
    log:
        "logs/plan.log",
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
    log:
        "logs/attempt/{project}/{issue}/{model}.log",
    wildcard_constraints:
        model=one_of(STUDY.live),
    resources:
        **needs(gb=ATTEMPT_GB, minutes=15 + STUDY.attempts.limits.minutes),
        attempts=1,
    params:
        # Snakemake would not track a function that also takes `input`.
        key=lambda wildcards: keys_of(wildcards).get(wildcards.issue),
        ledger=lambda _: str(STUDY.ledger),
    message:
        "{wildcards.project}: {wildcards.model} attempts {wildcards.issue}"
    script:
        "../../scripts/replay/attempt.py"


def batch_of(wildcards):
    return read_plan(OUTLINE)["batches"][wildcards.model][wildcards.batch]


def batch_files(wildcards):
    projects = batch_of(wildcards)["projects"]
    return {"setup": ancient(SETUP)} | {
        name: [ancient(pattern.format(project=project)) for project in projects]
        for name, pattern in {"planned": KEYS, "lists": SNAPSHOT_LIST, "stores": STORE}.items()
    }


def batch_minutes(wildcards):
    """Return the time for all its attempts to take a third of their limit. A retry goes on."""
    rounds = batch_of(wildcards)["open"] / STUDY.batches.at_once
    return 15 + STUDY.attempts.limits.minutes * (1 + rounds / 3)


def serve_of(wildcards):
    return STUDY.served[wildcards.model]


def if_open(amount, otherwise):
    """Return a served batch's need of a resource. If the ledger holds it all, no server starts."""
    return lambda w: amount(serve_of(w)) if batch_of(w)["open"] else otherwise


# Batches hold all attempts of a large study, and those of a model that the workflow serves.
rule attempt_batch:
    input:
        unpack(batch_files),
    output:
        BATCH,
    log:
        "logs/attempt_batch/{model}/{batch}.log",
    wildcard_constraints:
        model=one_of(name for name in STUDY.live if name not in STUDY.served),
    threads: 2
    resources:
        **needs(gb=max(1 + STUDY.batches.at_once, ATTEMPT_GB), minutes=batch_minutes),
        attempts=STUDY.batches.at_once,
    params:
        key=lambda wildcards: batch_of(wildcards)["digest"],
        ledger=lambda _: str(STUDY.ledger),
    message:
        "{wildcards.model} attempts the batch {wildcards.batch}"
    script:
        "../../scripts/replay/attempt_batch.py"


# This is a rule of its own, so that a profile can send it to the nodes with GPUs.
use rule attempt_batch as attempt_served with:
    log:
        "logs/attempt_served/{model}/{batch}.log",
    wildcard_constraints:
        model=one_of(STUDY.served),
    threads: if_open(lambda serve: serve.cpus, 1)
    resources:
        **needs(
            gb=if_open(lambda serve: serve.memory_gb, 2),
            minutes=if_open(lambda serve: 60 * serve.hours, 15),
        ),
        nodes=1,  # or SLURM may spread the GPUs over several
        gpu=if_open(lambda serve: serve.gpus or None, None),
        attempts=lambda wildcards: serve_of(wildcards).at_once,
