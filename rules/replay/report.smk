# Replay's page, its figures and the files for a paper, from the tables alone.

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
            page=report("results/report.html", caption="../captions/page.rst", category="Report"),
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
            "../../scripts/replay/report.py"
