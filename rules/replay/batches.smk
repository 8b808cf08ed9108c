# Attempts in batches: all of a large study's, and those of a model that the workflow serves.


def batch_of(wildcards):
    return outline()["batches"][wildcards.model][wildcards.batch]


def batch_files(wildcards):
    projects = batch_of(wildcards)["projects"]
    return {"setup": ancient(SETUP)} | {
        name: [ancient(pattern.format(project=project)) for project in projects]
        for name, pattern in {"planned": KEYS, "lists": SNAPSHOT_LIST, "stores": STORE}.items()
    }


def batch_minutes(wildcards):
    """Enough for all its attempts to take a third of their limit. A retry goes on from there."""
    rounds = batch_of(wildcards)["open"] / STUDY.batches.at_once
    return 15 + STUDY.attempts.limits.minutes * (1 + rounds / 3)


def serve_of(wildcards):
    return STUDY.served[wildcards.model]


def if_open(amount, otherwise):
    """Of a served batch. One that the ledger holds whole starts no server."""
    return lambda w: amount(serve_of(w)) if batch_of(w)["open"] else otherwise


rule attempt_batch:
    input:
        unpack(batch_files),
    output:
        BATCH,
    wildcard_constraints:
        model=one_of(name for name in STUDY.live if name not in STUDY.served),
    threads: 2
    resources:
        **needs(gb=max(1 + STUDY.batches.at_once, ATTEMPT_GB), minutes=batch_minutes),
        attempts=STUDY.batches.at_once,
    params:
        digest=lambda wildcards: batch_of(wildcards)["digest"],
        ledger=lambda _: str(STUDY.ledger),
    message:
        "{wildcards.model} attempts the batch {wildcards.batch}"
    script:
        "../../scripts/replay/attempt_batch.py"


# A rule of its own, so that a profile can send it to the nodes with GPUs.
use rule attempt_batch as attempt_served with:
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
