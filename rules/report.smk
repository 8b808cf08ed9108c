# The page, its figures and the files for a paper, from the tables alone.

SECTIONS = {}
if FIELD:
    SECTIONS["field"] = rules.field_report.output.section
    SECTIONS["pairs"] = rules.pairs_report.output.section
if REVIEW:
    SECTIONS["review"] = rules.review_report.output.section


def sections_of(wildcards):
    """With the tables that say whether their data are synthetic."""
    names = [name for name in SECTIONS if wildcards.page in (name, "report")]
    return {
        "sections": [SECTIONS[name] for name in names],
        "repositories": [rules.field_compare.output.repositories] if {*names} - {"review"} else [],
        "comments": [REVIEWER[0]] if "review" in names else [],
    }


# Beside Replay, its report repeats these sections.
rule page:
    input:
        unpack(sections_of),
        # Beside Replay, it would need the tasks, and that report shows it.
        protocol=[] if STUDY.projects else rules.protocol.output[0],
    output:
        page=report("results/{page}.html", caption="captions/sections.rst", category="Report"),
    wildcard_constraints:
        page=one_of([*SECTIONS, *["report"] * (not STUDY.projects)]),
    resources:
        **needs(gb=2, minutes=15),
    params:
        title=lambda _: STUDY.title,
    message:
        "Writing {output}"
    script:
        "../scripts/page.py"


if STUDY.projects:

    rule report:
        input:
            **rules.attrition.output,
            **rules.debt.output,
            **rules.trajectories.output,
            **rules.hypotheses.output,
            **(rules.audit.output if STUDY.audit else {}),
            protocol=rules.protocol.output[0],
            cases=rules.cases.output.page,
            sample=rules.sample.output.sample if STUDY.sample else [],
            stability=rules.stability.output if STUDY.repeats else [],
            sections=list(SECTIONS.values()),
        output:
            page=report("results/report.html", caption="captions/page.rst", category="Report"),
            figures=gathered("results/figures", "svg|pdf", "Figures", "exhibit"),
            paper=gathered("results/paper", "csv|tex", "Tables", "exhibit"),
        resources:
            **whole_study(gb=4, minutes_per_project=0.1),
        params:
            study=STUDY.model_dump(mode="json", include={"title", "alpha", "cutoff"})
            | MODELS_AND_ANALYZERS
            | {"sampled": bool(STUDY.sample), "repeated": bool(STUDY.repeats)}
            | {"audited": bool(STUDY.audit)},
            sections=list(SECTIONS),
            catalogue=CATALOGUE,
        message:
            "Writing the report"
        script:
            "../scripts/report.py"
