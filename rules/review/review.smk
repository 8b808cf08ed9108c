# The Review study's corpus, labels and classifiers, and what the reviewer needs.

from agentdebt.review.extra import require_extra

REVIEW = STUDY.review
REVIEW_FETCHED = "resources/cache/review/fetched"
REVIEWER = [
    f"results/review/{name}" for name in ("comments.parquet", "vectors.npy", "fitted.pickle")
]


def review_keys(*names):
    """Late, since Snakemake would take braces in a text for wildcards."""
    return lambda _: REVIEW.model_dump(mode="json", include=set(names))


def review_snapshots(wildcards):
    """A refresh changes them."""
    return [str(latest_snapshot(STUDY.ledger, source)) for source in REVIEW.fetched]


def reviewer_results(wildcards):
    if not REVIEW:
        with user_messages.exit_on_user_error():
            raise user_messages.UserError(f"{STUDY_FILE} has no section `review`; add one")
    return [REVIEW_FETCHED, *REVIEWER]


def review_results(wildcards):
    results = [*reviewer_results(wildcards), "results/review.html"]
    return results + ["results/report.html"] * (not (STUDY.projects or FIELD))


rule review:
    input:
        review_results,
    message:
        "The Review study is up to date"


# It asks no model.
rule reviewer:
    input:
        reviewer_results,
    message:
        "The reviewer is up to date"


if REVIEW:
    with user_messages.exit_on_user_error():
        require_extra()

    rule review_fetch:
        output:
            touch(REVIEW_FETCHED),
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
            corpus="results/review/corpus.parquet",
            attrition="results/review/attrition.csv",
            vectors=REVIEWER[1],
        resources:
            **needs(gb=8, minutes=240),
        params:
            **rules.review_fetch.params,
            files=REVIEW.files,
        message:
            "Reading and embedding the review comments"
        script:
            "../../scripts/review/review_corpus.py"

    REVIEW_CORPUS = {name: rules.review_corpus.output[name] for name in ("corpus", "vectors")}

    rule review_label:
        input:
            **REVIEW_CORPUS,
        output:
            comments=REVIEWER[0],
            fitted=REVIEWER[2],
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
            "results/review/folds/{split,pull_request|repository}.parquet",
        resources:
            **needs(gb=8, minutes=240),
        params:
            settings=review_keys("labeller", "seed"),
        message:
            "Cross-validating the classifiers by {wildcards.split}"
        script:
            "../../scripts/review/review_validate.py"

    REVIEW_FOLDS = expand(rules.review_validate.output, split=["pull_request", "repository"])

    rule review_merits:
        input:
            folds=REVIEW_FOLDS,
        output:
            classifiers="results/review/classifiers.csv",
            self_training="results/review/self_training.csv",
        resources:
            **needs(gb=4, minutes=30),
        params:
            seed=REVIEW.seed,
            alpha=STUDY.alpha,
        message:
            "Scoring the classifiers"
        script:
            "../../scripts/review/review_merits.py"
