# What a run does as it ends.

import atexit


def announce_report():
    pages = {Path(page) for job in workflow.dag.jobs if (page := job.output.get("page"))}
    widest = (Path(f"results/{name}.html") for name in ("report", "review", "pairs", "field"))
    if page := next((page for page in widest if page in pages), None):
        print(f"The report is at {page.absolute()}", file=sys.stderr)


def finish_when_idle(record):
    """No handler runs if there is nothing to do."""
    if IS_A_RUN and str(record.msg).startswith("Nothing to be done"):
        remove_obsolete_results()
        atexit.register(announce_report)
    return True


logger.addFilter(finish_when_idle)
