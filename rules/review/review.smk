# The Review study's corpus, labels and classifiers, and what the reviewer needs.

from agentdebt.core.ledger.snapshots import latest_snapshot
from agentdebt.review import tables as review_tables

REVIEW_FETCHED = "resources/cache/review/fetched"
FETCHED.append(REVIEW_FETCHED)
FITTED = "results/review/fitted.pickle"
REVIEWER = [REVIEW_FETCHED, review_tables.COMMENTS.file, REVIEW_CORPUS["vectors"], FITTED]


def review_snapshots(wildcards):
    """Return the ledger's folders of the fetched threads, which `agentdebt refresh` changes."""
    return [str(latest_snapshot(STUDY.ledger, source)) for source in REVIEW.fetched]


rule review:
    input:
        REVIEWER,
        "results/review.html",
        [] if STUDY.projects or STUDY.field else "results/report.html",
    message:
        "The Review study is up to date"


# This target asks no model.
rule reviewer:
    input:
        REVIEWER,
    message:
        "The reviewer is up to date"


rule review_fetch:
    output:
        touch(REVIEW_FETCHED),
    log:
        "logs/review_fetch.log",
    localrule: True
    resources:
        **needs(gb=2, minutes=1440),
    params:
        sources=lambda _: REVIEW.sources,
        encoder=lambda _: REVIEW.encoder and str(REVIEW.encoder),
        ledger=lambda _: str(STUDY.ledger),
        snapshots=review_snapshots,
    message:
        "Fetching the encoder, and any review threads"
    script:
        "../../scripts/review/review_fetch.py"


rule review_corpus:
    input:
        fetched=REVIEW_FETCHED,
    output:
        **REVIEW_CORPUS,
        attrition=review_tables.ATTRITION.file,
    log:
        "logs/review_corpus.log",
    resources:
        **needs(gb=8, minutes=240),
    params:
        **rules.review_fetch.params,
        files=REVIEW.files,
    message:
        "Reading and embedding the review comments"
    script:
        "../../scripts/review/review_corpus.py"


rule review_label:
    input:
        **REVIEW_CORPUS,
    output:
        comments=review_tables.COMMENTS.file,
        fitted=FITTED,
    log:
        "logs/review_label.log",
    resources:
        **needs(gb=8, minutes=120),
    params:
        settings=review_keys("labeller", "router", "seed"),
    message:
        "Labelling the comments, and fitting the router"
    script:
        "../../scripts/review/review_label.py"


rule review_validate:
    input:
        **REVIEW_CORPUS,
    output:
        review_tables.FOLDS.file,
    log:
        "logs/review_validate/{split}.log",
    wildcard_constraints:
        split=one_of(review_tables.SPLITS),
    resources:
        **needs(gb=8, minutes=240),
    params:
        settings=review_keys("labeller", "seed"),
    message:
        "Cross-validating the classifiers by {wildcards.split}"
    script:
        "../../scripts/review/review_validate.py"


rule review_merits:
    input:
        folds=every(review_tables.FOLDS),
    output:
        classifiers=review_tables.CLASSIFIERS.file,
        self_training=review_tables.SELF_TRAINING.file,
    log:
        "logs/review_merits.log",
    resources:
        **needs(gb=4, minutes=30),
    params:
        seed=REVIEW.seed,
        alpha=STUDY.alpha,
    message:
        "Scoring the classifiers"
    script:
        "../../scripts/review/review_merits.py"
