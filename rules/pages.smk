# The pages that show Field's and Review's sections.

SECTIONS = {}
if FIELD:
    SECTIONS["field"] = rules.field_report.output.section
    SECTIONS["pairs"] = rules.pairs_report.output.section
if REVIEW:
    SECTIONS["review"] = rules.review_report.output.section


def sections_of(wildcards):
    """Return a page's sections, and the tables that say whether their data are synthetic."""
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
