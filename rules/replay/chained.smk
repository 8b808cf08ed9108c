# Chains, in which a live model works on its own history. Like an attempt's, any of these jobs may be
# rerun: it calls no model for a step that the ledger has.

from agentdebt.cli import snakemake_internals
from agentdebt.replay.tables import chains, findings, stages

CHAINED_ATTEMPT = f"{PROJECT}/chained/{{model}}/attempts/{{issue}}"


def chain_of(wildcards):
    """Return a chain's `digest`, its numbers of `steps` and `open` ones, and its served `batch`."""
    return read_plan(OUTLINE)["chains"][wildcards.model][wildcards.project]


def chain_batch_of(wildcards):
    return read_plan(OUTLINE)["chain_batches"][wildcards.model][wildcards.batch]


def chain_plan_files(wildcards):
    batch = chain_of(wildcards)["batch"]
    return {
        "setup": ancient(SETUP),
        "foreseen": ancient(CHAIN_KEYS.format(project=wildcards.project)),
        "batch": CHAIN_BATCH.format(model=wildcards.model, batch=batch) if batch else [],
    }


def pays_itself(wildcards):
    """Return whether a chain's own job makes its attempts. Only a batch starts a server."""
    return PAY != "never" and wildcards.model not in STUDY.served


def chain_minutes(wildcards):
    """Return the time for all its attempts to take a third of their limit. A retry goes on."""
    chain = chain_of(wildcards)
    rounds = 1 + chain["open"] / 3 if chain["open"] and pays_itself(wildcards) else 0
    return 60 + chain["steps"] / 60 + STUDY.attempts.limits.minutes * rounds


def chain_batch_files(wildcards):
    """Return a served batch's inputs. They are ancient, since the plan says when it must run."""
    projects, planned = chain_batch_of(wildcards)["projects"], read_plan(OUTLINE)["projects"]
    batches = {batch for name in projects for batch in planned[name][wildcards.model]["batches"]}
    files = {
        "foreseen": expand(CHAIN_KEYS, project=projects),
        "histories": expand([*CHAIN_FILES.values(), SNAPSHOT_LIST], project=projects),
        "independent": expand(BATCH, model=wildcards.model, batch=sorted(batches)),
    }
    return {name: [*map(ancient, own)] for name, own in files.items()} | {"setup": ancient(SETUP)}


# It waits for the independent attempts, which it may reuse, and which a budget should cover first.
rule chain:
    input:
        unpack(chain_plan_files),
        **CHAIN_FILES,
        snapshots=SNAPSHOT_LIST,
        independent=stages.PATCHES.file,
    output:
        releases=chains.CHAINED_RELEASES.file,
        tasks=chains.CHAINED_TASKS.file,
        patches=chains.CHAINED_PATCHES.file,
    log:
        "logs/chain/{project}/{model}.log",
    wildcard_constraints:
        model=one_of(name for name in STUDY.chained if name in STUDY.live),
    resources:
        **needs(gb=2 + ATTEMPT_GB, minutes=snakemake_internals.until_planned(chain_minutes, 60)),
        attempts=lambda wildcards: int(pays_itself(wildcards)),
    params:
        roles=roles_of,
        planned=lambda wildcards: {
            "digest": chain_of(wildcards)["digest"],
            "ledger": str(STUDY.ledger),
            "pays": pays_itself(wildcards),
            "is_served": bool(chain_of(wildcards)["batch"]),
        },
    message:
        "{wildcards.project}: {wildcards.model} works on its own history"
    script:
        "../../scripts/replay/chain.py"


# The plan removes its receipt while a step is open, so no change of code makes it wait for GPUs.
rule chain_served:
    input:
        unpack(chain_batch_files),
    output:
        CHAIN_BATCH,
    log:
        "logs/chain_served/{model}/{batch}.log",
    wildcard_constraints:
        model=one_of(name for name in STUDY.chained if name in STUDY.served),
    threads: served_threads(chain_batch_of)
    resources:
        **served_needs(chain_batch_of),
    params:
        key=lambda _: str(STUDY.ledger),
        roles=lambda w: {name: ALL_ROLES[name] for name in chain_batch_of(w)["projects"]},
    message:
        "{wildcards.model} works on the chains of the batch {wildcards.batch}"
    script:
        "../../scripts/replay/chain_served.py"


rule chained_attempts:
    input:
        tasks=every(stages.TASKS),
        patches=every(chains.CHAINED_PATCHES),
    output:
        findings.CHAINED_ATTEMPTS.file,
    log:
        "logs/chained_attempts.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.02),
    message:
        "Listing the chains' attempts"
    script:
        "../../scripts/replay/chained_attempts.py"


# One step's files, made only when they are named as targets.
rule chain_step:
    input:
        patches=chains.CHAINED_PATCHES.file,
    output:
        summary=f"{CHAINED_ATTEMPT}/attempt.json",
        diff=f"{CHAINED_ATTEMPT}/patch.diff",
        transcript=f"{CHAINED_ATTEMPT}/transcript.jsonl",
        said=f"{CHAINED_ATTEMPT}/output.log",
    log:
        "logs/chain_step/{project}/{issue}/{model}.log",
    wildcard_constraints:
        model=one_of(name for name in STUDY.chained if name in STUDY.live),
    resources:
        **needs(gb=1, minutes=5),
    params:
        ledger=lambda _: str(STUDY.ledger),
    message:
        "Writing {output.diff}"
    script:
        "../../scripts/replay/chain_step.py"
