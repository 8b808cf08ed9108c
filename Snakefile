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
include: "rules/handlers.smk"


def replay_results():
    return [
        [every(stage) for stage in (STORE, REPORTED, TAGS, TASKS, PATCHES, METRICS)],
        [every(stage.output[0]) for stage in (rules.links, rules.tasks, rules.localize)],
        every(rules.strata.output[0]) if STUDY.sample else [],
        rules.protocol.output,
        every(KEYS) if STUDY.live else [],
        every_scan,
        expand(PREDICTIONS, model=STUDY.recorded),
        expand(TEST_RESULTS, model=STUDY.tested),
        rules.localization.output,
        rules.cases.output,
        AUDIT_FILES,
        rules.report.input,
    ]


rule all:
    default_target: True
    input:
        "results/report.html",
        # A job that fails loses its outputs, and Snakemake would not miss them while older ones
        # further down are there: the next run would pass off the earlier report as current.
        replay_results() if STUDY.projects else [],
        pairs_results if FIELD else [],
        review_results if REVIEW else [],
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
    remove_obsolete_tables()


onsuccess:
    stop_private_server()
    announce_deviations()
    notices.deliver(succeeded=True)
    announce_report()


onerror:
    stop_private_server()
    forget_failed_jobs()
    notices.deliver()
