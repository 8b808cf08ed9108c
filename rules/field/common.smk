# What the rules of the Field study share. None of them needs one of Replay's.

from agentdebt.core.git.clone import fingerprint
from agentdebt.core.ledger.snapshots import latest_snapshot

FIELD = STUDY.field
FIELD_FETCHED = "resources/cache/field/fetched/{part}"
AIDEV_INDEX = "resources/cache/field/aidev.sqlite"
ANSWERING = {"reference": FIELD.reference, "alpha": STUDY.alpha, "equivalence": STUDY.equivalence}
# The page of pairs, and the whole report if it has nothing more.
PAIR_PAGES = [
    "results/pairs.html",
    *["results/report.html"] * (not (STUDY.projects or STUDY.review)),
]


wildcard_constraints:
    part=one_of(FIELD.parts),


def part_settings(wildcards):
    return {
        "part": FIELD.parts[wildcards.part],
        "sources": FIELD.sources,
        "ledger": str(STUDY.ledger),
    }


def part_snapshots(wildcards):
    """Return the ledger's folders of the part's downloads, which `agentdebt refresh` changes."""
    return [str(latest_snapshot(STUDY.ledger, own)) for own in FIELD.fetched_for(wildcards.part)]


def part_refs(wildcards):
    """Return the state of the user's own clones, whose folders' dates say nothing."""
    clones = FIELD.local_clones(wildcards.part)
    return [fingerprint(clone) for clone in clones if not STUDY.generates(clone)]


def part_inputs(wildcards):
    return {
        "aidev": AIDEV_INDEX if FIELD.aidev else [],
        "fetched": FIELD_FETCHED.format(**wildcards) if FIELD.fetched_for(wildcards.part) else [],
        "generated": [
            generated(own) for own in FIELD.local_clones(wildcards.part) if generated(own)
        ],
    }
