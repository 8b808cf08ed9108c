# The Review study's models on held-out comments, and its part of the report.

REVIEW_EVALUATION = []
REVIEW_ANSWERS = "results/review/answers/{expert}/{k}.parquet"
REVIEW_JUDGED = "results/review/judged/{expert}/{k}.parquet"
REVIEW_TABLES = ("quality", "routing", "agreement", "rated")


def each_run(pattern):
    return expand(pattern, expert=REVIEW.models, k=REVIEW.ks)


def expert_of(wildcards):
    return REVIEW.models[wildcards.expert]


if REVIEW and REVIEW.models:

    wildcard_constraints:
        expert=one_of(REVIEW.models),
        k=one_of(map(str, REVIEW.ks)),

    rule review_retrieve:
        input:
            **REVIEW_CORPUS,
            comments=REVIEWER[0],
        output:
            cases="results/review/cases.parquet",
            split="results/review/split.csv",
            leakage="results/review/leakage.csv",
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
            cases=rules.review_retrieve.output.cases,
        output:
            REVIEW_ANSWERS,
        resources:
            **needs(gb=4, minutes=720),
        params:
            **PAYING,
            asked=lambda wildcards: expert_of(wildcards).model_dump(),
            encoder=rules.review_fetch.params.encoder,
        message:
            "{wildcards.expert}: writing comments with k = {wildcards.k}"
        script:
            "../../scripts/review/review_generate.py"

    REVIEW_GIVEN = {
        "cases": rules.review_retrieve.output.cases,
        "answers": each_run(REVIEW_ANSWERS),
        "judged": each_run(REVIEW_JUDGED) if REVIEW.judge else [],
        "ratings": ["results/review/ratings.parquet"] if REVIEW.calibration else [],
    }
    if REVIEW.judge:

        rule review_judge:
            input:
                cases=REVIEW_GIVEN["cases"],
                answers=REVIEW_ANSWERS,
            output:
                REVIEW_JUDGED,
            resources:
                **needs(gb=4, minutes=720),
            params:
                **PAYING,
                asked=lambda _: REVIEW.judge.model_dump(),
                author=lambda wildcards: f"{expert_of(wildcards).model} with k = {wildcards.k}",
            message:
                "{wildcards.expert}: judging its comments with k = {wildcards.k}"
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
        if workflow.is_main_process:
            with user_messages.exit_on_user_error():
                for name in REVIEW_QUESTIONS:
                    refuse_filled(Path("results/review/handouts", name), RATED.labels / name)

        rule review_ratings:
            input:
                cases=REVIEW_GIVEN["cases"],
                answers=REVIEW_GIVEN["answers"],
                corpus=REVIEW_CORPUS["corpus"],
            output:
                REVIEW_HANDOUTS,
                ratings=REVIEW_GIVEN["ratings"][0],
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
            **REVIEW_GIVEN,
        output:
            **{name: f"results/review/{name}.csv" for name in REVIEW_TABLES},
            scores="results/review/scores.parquet",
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

    REVIEW_EVALUATION += [*rules.review_retrieve.output, *rules.review_compare.output]
    REVIEW_EVALUATION += [
        file for n in ("answers", "judged", "ratings") for file in REVIEW_GIVEN[n]
    ]


if REVIEW:

    rule review_report:
        input:
            REVIEW_EVALUATION,
            rules.review_merits.output,
            attrition=rules.review_corpus.output.attrition,
            comments=REVIEWER[0],
        output:
            section="results/review/section.html",
            figures=gathered("results/review/figures", "svg|pdf", "Review: figures", "part"),
            paper=gathered("results/review/paper", "csv|tex", "Review: tables", "part"),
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
