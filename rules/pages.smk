# The pages that show Field's and Review's sections, and the section on Replay against Field.

from agentdebt.core.tables.protocol import PROTOCOL
from agentdebt.field import tables as field_tables
from agentdebt.replay.tables import answers, findings
from agentdebt.review import tables as review_tables


def sections_of(wildcards):
    """Return a page's sections, and the tables that say whether their data are synthetic."""
    names = [name for name in SECTIONS if wildcards.page in (name, "report")]
    return {
        "sections": [SECTIONS[name] for name in names],
        "repositories": [field_tables.REPOSITORIES.file] if {*names} - {"review"} else [],
        "comments": [review_tables.COMMENTS.file] if "review" in names else [],
    }


# A study with projects has Replay's report, which repeats these sections.
rule page:
    input:
        unpack(sections_of),
        # With projects, the protocol would need the tasks, and Replay's report shows it.
        protocol=[] if STUDY.projects else PROTOCOL.file,
    output:
        page=report("results/{page}.html", caption="captions/sections.rst", category="Report"),
    log:
        "logs/page/{page}.log",
    wildcard_constraints:
        page=one_of([*SECTIONS, *["report"] * (not STUDY.projects)]),
    resources:
        **needs(gb=2, minutes=15),
    params:
        title=lambda _: STUDY.title,
        pages=["report", *SECTIONS],
    message:
        "Writing {output}"
    script:
        "../scripts/page.py"


if COMPARISON:

    rule comparison:
        input:
            answers.ANSWERS.file,
            findings.PROJECTS.file,
            field_tables.ANSWERS.file,
            field_tables.REPOSITORIES.file,
        output:
            section=COMPARISON["comparison"],
            figures=gathered("results/comparison/figures", "svg|pdf", "Comparison: figures", "part"),
            paper=gathered("results/comparison/paper", "csv|tex", "Comparison: tables", "part"),
        log:
            "logs/comparison.log",
        resources:
            **needs(gb=2, minutes=15),
        params:
            study=STUDY.model_dump(include={"title", "alpha"}),
            catalogue=CATALOGUE,
        message:
            "Setting Replay's answers against Field's"
        script:
            "../scripts/comparison.py"
