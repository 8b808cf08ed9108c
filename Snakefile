from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/demo/synthetic.smk"
include: "rules/replay/trackers.smk"
include: "rules/replay/issue_files.smk"
include: "rules/replay/tasks.smk"
include: "rules/replay/sample.smk"
include: "rules/protocol.smk"
include: "rules/replay/attempts.smk"
include: "rules/replay/batches.smk"
include: "rules/replay/patches.smk"
include: "rules/replay/squad.smk"
include: "rules/replay/measure.smk"
include: "rules/replay/scan.smk"
include: "rules/replay/analysis.smk"
include: "rules/replay/cases.smk"
include: "rules/replay/audit.smk"
include: "rules/field/field.smk"
include: "rules/field/pairs.smk"
include: "rules/review/review.smk"
include: "rules/review/evaluation.smk"
include: "rules/pages.smk"
include: "rules/replay/report.smk"
include: "rules/replay/on_request.smk"
include: "rules/replay/states.smk"
include: "rules/cluster.smk"
include: "rules/archive/package.smk"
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
        run_lock.note_remote_jobs()
    user_messages.discard()


onsuccess:
    stop_private_server()
    remove_obsolete_results()
    announce_deviations()
    user_messages.deliver(succeeded=True)
    announce_report()


onerror:
    stop_private_server()
    user_messages.deliver()
