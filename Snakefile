from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"


if STUDY.synthetic:

    include: "rules/demo/synthetic.smk"


if STUDY.projects:

    include: "rules/replay/common.smk"
    include: "rules/replay/trackers.smk"
    include: "rules/replay/downloads.smk"
    include: "rules/replay/issue_files.smk"
    include: "rules/replay/tasks.smk"
    include: "rules/replay/sample.smk"
    include: "rules/replay/toolchains.smk"
    include: "rules/replay/attempts.smk"
    include: "rules/replay/patches.smk"
    include: "rules/replay/verification.smk"
    include: "rules/replay/verdicts.smk"
    include: "rules/replay/squad.smk"
    include: "rules/replay/measure.smk"
    include: "rules/replay/scan.smk"
    include: "rules/replay/histories.smk"
    include: "rules/replay/chained.smk"
    include: "rules/replay/rewrites.smk"
    include: "rules/replay/analysis.smk"
    include: "rules/replay/compounding.smk"
    include: "rules/replay/cases.smk"
    include: "rules/replay/audit.smk"
    include: "rules/replay/report.smk"
    include: "rules/replay/on_request.smk"
    include: "rules/replay/states.smk"


if STUDY.field:

    include: "rules/field/common.smk"
    include: "rules/field/field.smk"
    include: "rules/field/pairs.smk"


if STUDY.field_analyzers:

    include: "rules/field/debt.smk"


if STUDY.review:

    include: "rules/review/common.smk"
    include: "rules/review/review.smk"
    include: "rules/review/evaluation.smk"


include: "rules/protocol.smk"
include: "rules/pages.smk"
include: "rules/archive/replicate.smk" if STUDY.archive.unpacked else "rules/archive/package.smk"
include: "rules/targets.smk"


rule all:
    default_target: True
    input:
        "results/report.html",
        tables_in("results/"),
        rules.audit_pages.output if STUDY.projects and STUDY.audit else [],
        [f"results/{name}.html" for name in SECTIONS],
    message:
        "All is up to date"


rule package:
    input:
        rules.all.input,
        "results/replication.zip",
    message:
        "The archive is at results/replication.zip"


include: "rules/reruns.smk"
include: "rules/handlers.smk"
