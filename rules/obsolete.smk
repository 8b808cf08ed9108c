# Results of earlier runs that would pass for this one's.

import shutil
from contextlib import suppress

from snakemake.io import IOFile

# It may be the very file that was published. `agentdebt upload` checks it instead.
KEPT = Path("results/replication.zip")


def remove_obsolete_results():
    """Once the whole study's report is made, so that a run by mistake can still be stopped."""
    current = {Path(file) for job in workflow.dag.jobs for file in job.output}
    if Path("results/report.html") in current:
        remove_obsolete_in(Path("results"), current | {KEPT})


def remove_obsolete_in(folder, current):
    for path in set(folder.iterdir()) - current:
        # A project's snapshots are all written with their list, and so stand or fall with it.
        output = path / Path(SNAPSHOT_LIST).name if path.match(every_project(SNAPSHOTS)) else path
        if output in current or path.is_symlink():
            continue
        if not (record := workflow.persistence.metadata(IOFile(str(output), rule=rules.all.rule))):
            if path.is_dir() and any(path.iterdir()):
                remove_obsolete_in(path, current)
                with suppress(OSError):  # It is not empty.
                    path.rmdir()
        elif is_obsolete(output, record):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def every_project(pattern):
    return pattern.format(project="*")


def is_obsolete(output, record):
    """Whether the study no longer makes it, or has made its inputs anew since.

    A file that was edited after its job, such as a filled sheet, is the user's.
    """
    if output.is_file() and output.stat().st_mtime > record.endtime:
        return False
    if not any(stage.is_producer(str(output)) for stage in workflow.rules):
        return True
    return output.is_file() and any(
        not os.path.exists(source) or made_at(Path(source)) > record.endtime
        for source in record.input
    )


def made_at(output):
    """Later jobs add to a store, so a folder's own date says nothing."""
    dated = output / ".snakemake_timestamp"
    return (dated if dated.exists() else output).stat().st_mtime
