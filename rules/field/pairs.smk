# Build-verify pairs, on the Field study's cohorts.

PAIR_TABLES = ("states", "gaps", "tests", "ranks", "stability", "calibration", "criteria")


def pairs_results(wildcards):
    results = [*field_results(wildcards, report=False), "results/pairs.html"]
    return results + ["results/report.html"] * (not (STUDY.projects or STUDY.review))


rule pairs:
    input:
        pairs_results,
    message:
        "The pairs are up to date"


if FIELD:
    PAIRS_GIVEN = {
        "verdicts": ["results/field/verdicts.parquet"] if FIELD.judge else [],
        "labels": ["results/field/pair_labels.parquet"] if FIELD.calibration else [],
    }

    rule pairs_rule:
        input:
            unpack(part_inputs),
        output:
            pairs=f"{FIELD_PART}/pairs.parquet",
            changes=f"{FIELD_PART}/changes.jsonl.gz",
        resources:
            **needs(gb=4, minutes=240),
        params:
            settings=part_settings,
            snapshots=part_snapshots,
            refs=part_refs,
            characters=FIELD.shown_characters,
        message:
            "{wildcards.part}: deciding pairs by rule"
        script:
            "../../scripts/field/pairs_rule.py"

    PAIRS_READ = {
        "pull_requests": rules.field_compare.output.pull_requests,
        "changes": expand(rules.pairs_rule.output.changes, part=FIELD_PARTS),
    }
    if FIELD.judge:

        # One job, so that a run that would pay twice stops before it has paid at all.
        rule pairs_judge:
            input:
                **PAIRS_READ,
            output:
                PAIRS_GIVEN["verdicts"],
            resources:
                **needs(gb=4, minutes=720),
            params:
                **PAYING,
                judge=lambda _: FIELD.judge.model_dump(),
            message:
                "Asking the judge"
            script:
                "../../scripts/field/pairs_judge.py"

    if CALIBRATION := FIELD.calibration:
        PAIR_HANDOUT = [
            f"results/field/handouts/{name}"
            for name in ("{rater}.html", sheet_name("pairs", "{rater}"))
        ]
        PAIR_SHEETS = files_in(CALIBRATION.labels)
        PAIR_RATERS = [*CALIBRATION.raters, ADJUDICATION]
        if workflow.is_main_process:
            with user_messages.exit_on_user_error():
                refuse_filled(Path("results/field/handouts"), CALIBRATION.labels)

        rule pairs_labels:
            input:
                **PAIRS_READ,
                repositories=rules.field_compare.output.repositories,
            output:
                expand(PAIR_HANDOUT, rater=PAIR_RATERS),
                labels=PAIRS_GIVEN["labels"][0],
            resources:
                **needs(gb=4, minutes=30),
            params:
                title=lambda _: STUDY.title,
                settings=lambda _: CALIBRATION.model_dump(mode="json", exclude_unset=True),
                sheets=PAIR_SHEETS,
            message:
                "Writing the raters' pages of pairs, and reading their sheets"
            script:
                "../../scripts/field/pairs_labels.py"

    rule pairs_compare:
        input:
            **PAIRS_GIVEN,
            pull_requests=rules.field_compare.output.pull_requests,
            ruled=expand(rules.pairs_rule.output.pairs, part=FIELD_PARTS),
        output:
            **{name: f"results/field/pair_{name}.csv" for name in PAIR_TABLES},
            pairs="results/field/pairs.parquet",
        resources:
            **needs(gb=4, minutes=60),
        params:
            reference=FIELD.reference,
            seed=FIELD.seed,
            alpha=STUDY.alpha,
        message:
            "Comparing the cohorts' pairs"
        script:
            "../../scripts/field/pairs_compare.py"

    rule pairs_report:
        input:
            **rules.pairs_compare.output,
            repositories=rules.field_compare.output.repositories,
        output:
            section="results/field/pairs/section.html",
            figures=gathered("results/field/pairs/figures", "svg|pdf", "Pairs: figures", "part"),
            paper=gathered("results/field/pairs/paper", "csv|tex", "Pairs: tables", "part"),
        resources:
            **needs(gb=4, minutes=15),
        params:
            study=STUDY.model_dump(include={"title", "alpha"})
            | {"reference": FIELD.reference, "judge": FIELD.judge and FIELD.judge.model},
        message:
            "Writing the report on pairs"
        script:
            "../../scripts/field/pairs_report.py"
