# Replay's page, its figures and the files for a paper, from the tables alone.


rule report:
    input:
        tables=tables_in("results/tables/"),
        cases=rules.cases.output.page,
        sections=list((COMPARISON | SECTIONS).values()),
    output:
        page=report("results/report.html", caption="../captions/page.rst", category="Report"),
        figures=gathered("results/figures", "svg|pdf", "Figures", "exhibit"),
        paper=gathered("results/paper", "csv|tex", "Tables", "exhibit"),
    log:
        "logs/report.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.1),
    params:
        study=STUDY.model_dump(mode="json", include={"title", "alpha", "cutoff", "evolution"})
        | {"models": STUDY.registered, "analyzers": STUDY.analyzers},
        sections=list(COMPARISON | SECTIONS),
        catalogue=CATALOGUE,
    message:
        "Writing the report"
    script:
        "../../scripts/replay/report.py"
