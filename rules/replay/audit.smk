# People rate a sample of the cases in which a model changed other entities than the human.

from agentdebt.core.rating.config import ADJUDICATION
from agentdebt.core.rating.items import sheet_name
from agentdebt.core.rating.sheets import files_in, refuse_filled

AUDIT_HANDOUTS = []

if AUDIT := STUDY.audit:
    # In a folder of their own, since the tables beside it tell the authors.
    HANDOUT = [f"results/audit/handouts/{{rater}}.{suffix}" for suffix in ("html", "csv")]
    AUDIT_INPUTS = expand(CASE_FILES, project=STUDY.projects)
    HANDOUT_PARAMS = {"raters": AUDIT.raters, "roles": EVERY_ROLES, "seed": AUDIT.seed}
    HANDOUT_PARAMS["title"] = lambda _: STUDY.title
    SHEETS = files_in(AUDIT.labels)

    if workflow.is_main_process:
        with user_messages.exit_on_user_error():
            refuse_filled(Path("results/audit/handouts"), AUDIT.labels)

    rule audit_sample:
        input:
            AUDIT_INPUTS,
        output:
            drawn="results/audit/drawn.parquet",
            totals="results/audit/totals.parquet",
        resources:
            **whole_study(gb=4, minutes_per_project=0.2),
        params:
            roles=EVERY_ROLES,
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
            drawn=rules.audit_sample.output.drawn,
        output:
            expand(HANDOUT, rater=AUDIT.raters),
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
            drawn=rules.audit_sample.output.drawn,
        output:
            expand(HANDOUT, rater=ADJUDICATION),
            labels="results/audit/labels.parquet",
        resources:
            **needs(gb=4, minutes=30),
        params:
            **HANDOUT_PARAMS,
            sheets=SHEETS,
            folder=lambda _: str(AUDIT.labels),
        message:
            "Reading the raters' sheets in {params.folder}"
        script:
            "../../scripts/replay/audit_labels.py"

    rule audit:
        input:
            **rules.audit_sample.output,
            labels=rules.audit_labels.output.labels,
        output:
            audit="results/tables/audit.csv",
            agreement="results/tables/agreement.csv",
            corrected="results/tables/corrected.csv",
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

    AUDIT_HANDOUTS = rules.audit_pages.output
