# The Review study's models on held-out comments, and its part of the report.

from agentdebt.core.rating.config import ADJUDICATION
from agentdebt.core.rating.items import sheet_name
from agentdebt.review import tables as review_tables


def expert_of(wildcards):
    return REVIEW.models[wildcards.model]


if REVIEW.models:
    # Replay's models have another constraint on the same wildcard.
    EACH_RUN = {"model": one_of(REVIEW.models), "k": one_of(map(str, REVIEW.ks))}

    rule review_retrieve:
        input:
            **REVIEW_CORPUS,
            comments=review_tables.COMMENTS.file,
        output:
            cases=review_tables.CASES.file,
            split=review_tables.PARTS.file,
            leakage=review_tables.LEAKS.file,
        log:
            "logs/review_retrieve.log",
        resources:
            **needs(gb=8, minutes=120),
        params:
            settings=review_keys("labeller", "router", "seed", "test", "qdrant"),
            k=max(REVIEW.ks),
        message:
            "Retrieving past reviews for the test comments"
        script:
            "../../scripts/review/review_retrieve.py"

    rule review_generate:
        input:
            cases=review_tables.CASES.file,
        output:
            review_tables.ANSWERS.file,
        log:
            "logs/review_generate/{model}/{k}.log",
        wildcard_constraints:
            **EACH_RUN,
        resources:
            **needs(gb=4, minutes=720),
        params:
            **PAYING,
            asked=lambda wildcards: expert_of(wildcards).model_dump(),
            encoder=rules.review_fetch.params.encoder,
        message:
            "{wildcards.model}: writing comments with k = {wildcards.k}"
        script:
            "../../scripts/review/review_generate.py"

    if REVIEW.judge:

        rule review_judge:
            input:
                cases=review_tables.CASES.file,
                answers=review_tables.ANSWERS.file,
            output:
                review_tables.JUDGED.file,
            log:
                "logs/review_judge/{model}/{k}.log",
            wildcard_constraints:
                **EACH_RUN,
            resources:
                **needs(gb=4, minutes=720),
            params:
                **PAYING,
                asked=lambda _: REVIEW.judge.model_dump(),
                author=lambda wildcards: f"{expert_of(wildcards).model} with k = {wildcards.k}",
            message:
                "{wildcards.model}: judging its comments with k = {wildcards.k}"
            script:
                "../../scripts/review/review_judge.py"

    if RATED := REVIEW.calibration:
        REVIEW_QUESTIONS = "score", "fabrication"
        REVIEW_HANDOUTS = [
            f"results/review/handouts/{question}/{name}"
            for question in REVIEW_QUESTIONS
            for rater in (*RATED.raters, ADJUDICATION)
            for name in (f"{rater}.html", sheet_name(question, rater))
        ]
        REVIEW_SHEETS = sorted(
            file for file in RATED.labels.glob("**/[!.~]*") if file.is_file()
        )
        for question in REVIEW_QUESTIONS:
            refuse_filled_handouts(
                f"results/review/handouts/{question}", RATED.labels / question
            )

        rule review_ratings:
            input:
                cases=review_tables.CASES.file,
                answers=every(review_tables.ANSWERS),
                corpus=REVIEW_CORPUS["corpus"],
            output:
                REVIEW_HANDOUTS,
                ratings=review_tables.RATINGS.file,
            log:
                "logs/review_ratings.log",
            resources:
                **needs(gb=4, minutes=30),
            params:
                title=lambda _: STUDY.title,
                settings=lambda _: RATED.model_dump(mode="json", exclude_unset=True)
                | {"labels": str(RATED.labels)},
                sheets=REVIEW_SHEETS,
            message:
                "Writing the raters' pages of comments, and reading their sheets"
            script:
                "../../scripts/review/review_ratings.py"

    rule review_compare:
        input:
            cases=review_tables.CASES.file,
            answers=every(review_tables.ANSWERS),
            judged=every(review_tables.JUDGED),
            ratings=every(review_tables.RATINGS),
        output:
            quality=review_tables.QUALITY.file,
            routing=review_tables.ROUTING.file,
            agreement=review_tables.AGREEMENT.file,
            rated=review_tables.RATED.file,
            scores=review_tables.SCORES.file,
        log:
            "logs/review_compare.log",
        resources:
            **needs(gb=4, minutes=60),
        params:
            routes=REVIEW.routes,
            k=REVIEW.k,
            alpha=STUDY.alpha,
        message:
            "Scoring the models' comments, and comparing the routings"
        script:
            "../../scripts/review/review_compare.py"


rule review_report:
    input:
        tables=tables_in("results/review/"),
    output:
        section=SECTIONS["review"],
        figures=gathered("results/review/figures", "svg|pdf", "Review: figures", "part"),
        paper=gathered("results/review/paper", "csv|tex", "Review: tables", "part"),
    log:
        "logs/review_report.log",
    resources:
        **needs(gb=4, minutes=15),
    params:
        study=lambda _: STUDY.model_dump(include={"title", "alpha"})
        | {"k": REVIEW.k, "routes": REVIEW.routes, "threshold": REVIEW.labeller.threshold}
        | {"judge": REVIEW.judge and REVIEW.judge.model},
    message:
        "Writing the Review study's report"
    script:
        "../../scripts/review/review_report.py"
