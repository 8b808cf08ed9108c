# What a run does as it starts and ends.

import atexit
import sys


def remove_obsolete_tables():
    """Of an earlier run, which would pass for this one's."""
    wanted = {"sample": STUDY.sample, "weights": STUDY.sample, "stability": STUDY.repeats}
    wanted |= dict.fromkeys(("audit", "agreement", "corrected"), STUDY.audit)
    for name in (name for name in wanted if not wanted[name]):
        Path(f"results/tables/{name}.csv").unlink(missing_ok=True)
    for name, key in (("verdicts", "judge"), ("pair_labels", "calibration")):
        if STUDY.field and not getattr(STUDY.field, key):
            Path(f"results/field/{name}.parquet").unlink(missing_ok=True)
    if STUDY.review:
        remove_obsolete_reviews()


def forget_failed_jobs():
    """Snakemake notes their inputs' checksums, and would then find nothing new in them."""
    for job in workflow.dag.needrun_jobs():
        for file in job.output:
            if not Path(file).exists():
                workflow.persistence.cleanup_metadata(file)


def announce_report():
    pages = {Path(page) for job in workflow.dag.jobs if (page := job.output.get("page"))}
    widest = (Path(f"results/{name}.html") for name in ("report", "review", "pairs", "field"))
    if page := next((page for page in widest if page in pages), None):
        print(f"The report is at {page.absolute()}", file=sys.stderr)


def announce_when_idle(record):
    """No handler runs if there is nothing to do."""
    if IS_A_RUN and str(record.msg).startswith("Nothing to be done"):
        atexit.register(announce_report)
    return True


logger.addFilter(announce_when_idle)
