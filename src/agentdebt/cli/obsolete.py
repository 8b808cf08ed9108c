"""Removing the results of earlier runs that would pass for this one's.

It happens only after a success, so that a run of the wrong study can still be stopped.
"""

import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentdebt.cli.snakemake_internals import Workflow, has_rule_for, planned_outputs, record_of
from agentdebt.core.config.section import NAME
from agentdebt.study.tables import all_tables

# It may be the very file that was published. `agentdebt upload` checks it instead.
_KEPT = Path("results/replication.zip")


def remove_obsolete_results(workflow: Workflow, store: str, snapshot_list: str) -> None:
    """Remove them from results/. The two paths have the wildcard `project`."""
    current = planned_outputs(workflow) | {_KEPT}
    is_whole = Path("results/report.html") in current
    listing = Path(snapshot_list.format(project="*"))
    tables = (re.sub(r"\\{\w+\\}", NAME, re.escape(table.file)) for table in all_tables())
    is_a_table = re.compile("|".join(tables)).fullmatch

    def remove_in(folder: Path) -> bool:
        """Return whether anything was removed."""
        removed = False
        for path in set(folder.iterdir()) - current:
            # A project's snapshots are all written with their list, and stand or fall with it.
            are_snapshots = path.match(str(listing.parent))
            output = path / listing.name if are_snapshots else path
            if output in current or not output.exists():
                continue
            record = record_of(workflow, output)
            # Without Snakemake's record, only its name tells a result from the user's own file.
            is_ours = are_snapshots or path.match(store.format(project="*"))
            if record or is_ours or (path.is_file() and is_a_table(str(path))):
                if _is_obsolete(workflow, output, record, is_whole):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
                    removed = True
            elif path.is_dir() and any(path.iterdir()):
                removed |= remove_in(path)
                with suppress(OSError):  # It is not empty.
                    path.rmdir()
        return removed

    # What was made from a removed file is obsolete too, and may have been looked at before it.
    while Path("results").is_dir() and remove_in(Path("results")):
        pass


def _is_obsolete(workflow: Workflow, output: Path, record: Any, is_whole: bool) -> bool:
    """Return whether no rule makes it any more, or a run of the whole study has left it behind."""
    if record and output.is_file() and output.stat().st_mtime > record.endtime:
        return False  # The user has edited it: it may be a filled sheet.
    if not has_rule_for(workflow, output):
        return True
    sources = map(Path, record.input if record and is_whole and output.is_file() else [])
    return any(not source.exists() or _made_at(source) > record.endtime for source in sources)


def _made_at(output: Path) -> float:
    """Return when its job made it. Later jobs add to a store, so a folder's date says nothing."""
    dated = output / ".snakemake_timestamp"
    return (dated if dated.exists() else output).stat().st_mtime
