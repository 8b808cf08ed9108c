"""The ledger's note of which patches a file of test results is about.

The file itself names only their issues.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from agentdebt.core.ledger.entries import read_entry, with_format, write_entry
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.runtime.user_messages import UserError


def require_the_same_patches(
    ledger: Path, results: Path, verdicts: object, model: str, patches: Mapping[str, str]
) -> None:
    """Stop if the patches are not those with which these verdicts were first read.

    `patches` identifies each patch, by its tree or its status, under the name of its task.
    """
    note = ledger / "tested" / f"{value_hash({'verdicts': verdicts})[:16]}.json.gz"
    note.parent.mkdir(parents=True, exist_ok=True)
    # Two models' files may well say the same. A new name for the file or the model changes nothing.
    readers = f"file {os.path.relpath(results)}", f"model {model}"
    with FileLock(note.with_name(".lock")):
        read = read_entry(note, "delete it")["read"] if note.exists() else {}
        first = {task: own for reader in readers for task, own in read.get(reader, {}).items()}
        if others := [task for task, own in patches.items() if first.get(task, own) != own]:
            raise UserError(
                f"{results} describes other patches than those that `{model}` has now: "
                f"{len(others):,} of them have changed since it was first read, such as that for "
                f"{others[0]}. Test them again and replace the file, or remove `test_results`. If "
                f"the file does describe the present patches, delete {note}"
            )
        if (now := read | dict.fromkeys(readers, first | dict(patches))) != read:
            write_entry(note, json.dumps(with_format({"read": now})).encode())
