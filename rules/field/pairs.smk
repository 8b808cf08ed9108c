# Build-verify pairs, on the Field study's cohorts.

from agentdebt.core.rating.config import ADJUDICATION
from agentdebt.core.rating.items import sheet_name
from agentdebt.core.rating.sheets import files_in
from agentdebt.field import tables as field_tables
from agentdebt.field.pairs import tables as pair_tables


rule pairs:
    input:
        "results/field.html",
        PAIR_PAGES,
    message:
        "The pairs are up to date"


rule pairs_rule:
    input:
        unpack(part_inputs),
    output:
        pairs=pair_tables.RULED_PART.file,
        changes="results/field/parts/{part}/changes.jsonl.gz",
    log:
        "logs/pairs_rule/{part}.log",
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
    "pull_requests": field_tables.PULL_REQUESTS.file,
    "changes": expand(rules.pairs_rule.output.changes, part=FIELD.parts),
}
if FIELD.judge:

    # One job asks it all, so that a run that would pay twice stops before it has paid at all.
    rule pairs_judge:
        input:
            **PAIRS_READ,
        output:
            pair_tables.VERDICTS.file,
        log:
            "logs/pairs_judge.log",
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
    refuse_filled_handouts("results/field/handouts", CALIBRATION.labels)

    rule pairs_labels:
        input:
            **PAIRS_READ,
            repositories=field_tables.REPOSITORIES.file,
        output:
            expand(PAIR_HANDOUT, rater=[*CALIBRATION.raters, ADJUDICATION]),
            labels=pair_tables.PAIR_LABELS.file,
        log:
            "logs/pairs_labels.log",
        resources:
            **needs(gb=4, minutes=30),
        params:
            title=lambda _: STUDY.title,
            settings=lambda _: CALIBRATION.model_dump(mode="json", exclude_unset=True),
            sheets=files_in(CALIBRATION.labels),
        message:
            "Writing the raters' pages of pairs, and reading their sheets"
        script:
            "../../scripts/field/pairs_labels.py"


rule pairs_compare:
    input:
        verdicts=every(pair_tables.VERDICTS),
        labels=every(pair_tables.PAIR_LABELS),
        pull_requests=field_tables.PULL_REQUESTS.file,
        ruled=every(pair_tables.RULED_PART),
    output:
        answers=pair_tables.PAIR_ANSWERS.file,
        states=pair_tables.DISTRIBUTIONS.file,
        gaps=pair_tables.GAPS.file,
        tests=pair_tables.PAIR_TESTS.file,
        ranks=pair_tables.RANKS.file,
        stability=pair_tables.STABILITY.file,
        calibration=pair_tables.CALIBRATION.file,
        criteria=pair_tables.CRITERIA.file,
        pairs=pair_tables.DECIDED.file,
    log:
        "logs/pairs_compare.log",
    resources:
        **needs(gb=4, minutes=60),
    params:
        reference=FIELD.reference,
        seed=FIELD.seed,
        alpha=STUDY.alpha,
        answering=ANSWERING,
    message:
        "Comparing the cohorts' pairs"
    script:
        "../../scripts/field/pairs_compare.py"


rule pairs_report:
    input:
        **rules.pairs_compare.output,
        repositories=field_tables.REPOSITORIES.file,
    output:
        section=SECTIONS["pairs"],
        figures=gathered("results/field/pairs/figures", "svg|pdf", "Pairs: figures", "part"),
        paper=gathered("results/field/pairs/paper", "csv|tex", "Pairs: tables", "part"),
    log:
        "logs/pairs_report.log",
    resources:
        **needs(gb=4, minutes=15),
    params:
        study=STUDY.model_dump(include={"title", "alpha"})
        | {"reference": FIELD.reference, "judge": FIELD.judge and FIELD.judge.model},
    message:
        "Writing the report on pairs"
    script:
        "../../scripts/field/pairs_report.py"
