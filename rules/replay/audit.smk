# People rate a sample of the cases in which a model changed other entities than the human.

from agentdebt.core.rating.config import ADJUDICATION
from agentdebt.core.rating.sheets import files_in
from agentdebt.replay.tables import audit

if AUDIT := STUDY.audit:
    # The handouts have a folder of their own, since the tables beside it give the authors away.
    HANDOUT = [f"results/audit/handouts/{{rater}}.{suffix}" for suffix in ("html", "csv")]
    AUDIT_INPUTS = per_project(CASE_FILES)
    HANDOUT_PARAMS = {"raters": AUDIT.raters, "roles": ALL_ROLES, "seed": AUDIT.seed}
    HANDOUT_PARAMS["title"] = lambda _: STUDY.title
    refuse_filled_handouts("results/audit/handouts", AUDIT.labels)

    rule audit_sample:
        input:
            AUDIT_INPUTS,
        output:
            drawn=audit.DRAWN.file,
            totals=audit.TOTALS.file,
        log:
            "logs/audit_sample.log",
        resources:
            **whole_study(gb=4, minutes_per_project=0.2),
        params:
            roles=ALL_ROLES,
            models=STUDY.registered,
            wanted=AUDIT.model_dump(include={"size", "confidence", "margin"}, exclude_unset=True),
            seed=AUDIT.seed,
        message:
            "Drawing the audit's sample"
        script:
            "../../scripts/replay/audit_sample.py"

    rule audit_pages:
        input:
            AUDIT_INPUTS,
            drawn=audit.DRAWN.file,
        output:
            expand(HANDOUT, rater=AUDIT.raters),
        log:
            "logs/audit_pages.log",
        resources:
            **needs(gb=4, minutes=30),
        params:
            **HANDOUT_PARAMS,
        message:
            "Writing the raters' pages and blank sheets"
        script:
            "../../scripts/replay/audit_pages.py"

    rule audit_labels:
        input:
            AUDIT_INPUTS,
            drawn=audit.DRAWN.file,
        output:
            expand(HANDOUT, rater=ADJUDICATION),
            labels=audit.LABELS.file,
        log:
            "logs/audit_labels.log",
        resources:
            **needs(gb=4, minutes=30),
        params:
            **HANDOUT_PARAMS,
            sheets=files_in(AUDIT.labels),
            folder=lambda _: str(AUDIT.labels),
        message:
            "Reading the raters' sheets in {params.folder}"
        script:
            "../../scripts/replay/audit_labels.py"

    rule audit:
        input:
            **rules.audit_sample.output,
            labels=audit.LABELS.file,
        output:
            audit=audit.AUDIT.file,
            agreement=audit.AGREEMENT.file,
            corrected=audit.CORRECTED.file,
        log:
            "logs/audit.log",
        resources:
            **needs(gb=2, minutes=15),
        params:
            raters=AUDIT.raters,
            models=STUDY.registered,
            alpha=STUDY.alpha,
        message:
            "Correcting localization for valid alternatives"
        script:
            "../../scripts/replay/audit.py"
