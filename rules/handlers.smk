# What a run does as it starts and as it ends.

import atexit
import os
import sys
from pathlib import Path

from agentdebt.cli import snakemake_internals
from agentdebt.cli.obsolete import remove_obsolete_results
from agentdebt.code.analyzers.registry import PER_FILE
from agentdebt.core.runtime import run_lock, user_messages
from agentdebt.core.tables.protocol import PROTOCOL


def stop_private_server():
    """Stop the workflow's own SonarQube, which would otherwise wait half a minute longer."""
    if "sonarqube" in STUDY.scanners:
        from agentdebt.code.analyzers.scanners.sonarqube import sharing

        sharing.stop()


def finish():
    """Remove obsolete results after a success, and say where the report is."""
    if not os.environ.get("AGENTDEBT_KEEP_OBSOLETE"):
        remove_obsolete_results(workflow, STORE, SNAPSHOT_LIST)
    outputs = snakemake_internals.planned_outputs(workflow)
    widest = (Path(f"results/{name}.html") for name in ("report", "review", "pairs", "field"))
    if page := next((page for page in widest if page in outputs), None):
        atexit.register(print, f"The report is at {page.absolute()}", file=sys.stderr)


def announce_deviations():
    table = Path(PROTOCOL.file)
    if table in snakemake_internals.planned_outputs(workflow) and table.exists():
        from agentdebt.study.protocol.deviations import warn_of_deviations

        warn_of_deviations(PROTOCOL.rows(table))


snakemake_internals.keep_slurm_conf()
if IS_A_RUN:
    snakemake_internals.call_if_idle(finish)
    # Paid attempts take minutes and gain nothing, and `ps` shows a new Python by its script's name.
    snakemake_internals.fork_local_jobs(unless_they_hold="attempts")


onstart:
    if not workflow.local_exec:
        run_lock.note_remote_jobs()
        snakemake_internals.ask_squeue_without_accounting(workflow)
    elif (STUDY.projects and "pmd" in STUDY.analyzers) or "pmd" in STUDY.field_analyzers:
        from agentdebt.code.analyzers.pmd import jvm

        atexit.register(jvm.share(PER_FILE["pmd"].environment))
    user_messages.discard()


# The messages wait for the exit, so that they follow Snakemake's, which another thread may print.
onsuccess:
    stop_private_server()
    finish()
    announce_deviations()
    atexit.register(user_messages.deliver, succeeded=True)


onerror:
    stop_private_server()
    atexit.register(user_messages.deliver)
