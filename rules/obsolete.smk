# Removing the results of earlier runs that would pass for this one's.
# It happens only after a success, so that a run of the wrong study can still be stopped.

import shutil
from contextlib import suppress

from snakemake.io import IOFile

# It may be the very file that was published. `agentdebt upload` checks it instead.
KEPT = Path("results/replication.zip")


def remove_obsolete_results():
    current = {Path(file) for job in workflow.dag.jobs for file in job.output}
    if Path("results").is_dir() and not os.environ.get("AGENTDEBT_KEEP_OBSOLETE"):
        remove_obsolete_in(Path("results"), current | {KEPT})


def remove_obsolete_in(folder, current):
    for path in set(folder.iterdir()) - current:
        # A project's snapshots are all written with their list, and so stand or fall with it.
        are_snapshots = path.match(SNAPSHOTS.format(project="*"))
        output = path / Path(SNAPSHOT_LIST).name if are_snapshots else path
        if output in current or not output.exists():
            continue
        record = workflow.persistence.metadata(IOFile(str(output), rule=rules.all.rule))
        # Without Snakemake's record, only its name tells a result from the user's own file.
        if record or are_snapshots or path.match(STORE.format(project="*")) or is_a_table(path):
            if is_obsolete(output, record, is_whole=Path("results/report.html") in current):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        elif path.is_dir() and any(path.iterdir()):
            remove_obsolete_in(path, current)
            with suppress(OSError):  # It is not empty.
                path.rmdir()


def is_a_table(path):
    if not path.is_file():
        return False
    from agentdebt.study.dictionary import all_tables  # Late, since it takes a moment.

    patterns = (re.sub(r"\\{\w+\\}", NAME, re.escape(own.path)) for own in all_tables())
    return any(re.fullmatch(f"results/{pattern}", str(path)) for pattern in patterns)


def is_obsolete(output, record, is_whole):
    """Whether the study no longer makes it, or a run of the whole study has left it behind."""
    if record and output.is_file() and output.stat().st_mtime > record.endtime:
        return False  # The user has edited it: it may be a filled sheet.
    if not any(stage.is_producer(str(output)) for stage in workflow.rules):
        return True
    sources = map(Path, record.input if record and is_whole and output.is_file() else [])
    return any(not source.exists() or made_at(source) > record.endtime for source in sources)


def made_at(output):
    """Return when its job made it. Later jobs add to a store, so a folder's date says nothing."""
    dated = output / ".snakemake_timestamp"
    return (dated if dated.exists() else output).stat().st_mtime
