from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/synthetic.smk"
include: "rules/trackers.smk"
include: "rules/exports.smk"
include: "rules/mining.smk"
include: "rules/sample.smk"
include: "rules/attempts.smk"
include: "rules/patches.smk"
include: "rules/measure.smk"
include: "rules/replay.smk"
include: "rules/report.smk"
include: "rules/on_request.smk"


rule all:
    default_target: True
    input:
        "results/report.html",


onstart:
    notices.discard()


onsuccess:
    notices.deliver()
    announce_report()


onerror:
    notices.deliver()
