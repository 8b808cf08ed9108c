from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/synthetic.smk"
include: "rules/trackers.smk"
include: "rules/exports.smk"
include: "rules/mining.smk"
include: "rules/sample.smk"
include: "rules/protocol.smk"
include: "rules/attempts.smk"
include: "rules/batches.smk"
include: "rules/patches.smk"
include: "rules/squad.smk"
include: "rules/measure.smk"
include: "rules/scan.smk"
include: "rules/replay.smk"
include: "rules/cases.smk"
include: "rules/audit.smk"
include: "rules/field.smk"
include: "rules/pairs.smk"
include: "rules/review.smk"
include: "rules/review_evaluation.smk"
include: "rules/report.smk"
include: "rules/on_request.smk"
include: "rules/states.smk"
include: "rules/cluster.smk"
include: "rules/package.smk"
include: "rules/reruns.smk"
include: "rules/obsolete.smk"
include: "rules/handlers.smk"


rule all:
    default_target: True
    input:
        "results/report.html",
        # The report is made from all the rest.
        rules.localization.output if STUDY.projects else [],
        AUDIT_HANDOUTS,
        [f"results/{name}.html" for name in SECTIONS],
    message:
        "All is up to date"


rule package:
    input:
        rules.all.input,
        "results/replication.zip",
    message:
        "The archive is at results/replication.zip"


onstart:
    if not workflow.local_exec:
        turns.note_remote_jobs()
    notices.discard()


onsuccess:
    stop_private_server()
    remove_obsolete_results()
    announce_deviations()
    notices.deliver(succeeded=True)
    announce_report()


onerror:
    stop_private_server()
    notices.deliver()
