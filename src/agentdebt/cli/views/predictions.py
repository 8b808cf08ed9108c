"""Writing of a study's predictions files, with a summary of what they leave out."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from agentdebt.cli.results import current_plan, store_of
from agentdebt.cli.views.parts import print_table, warn_of_paying_again
from agentdebt.core.ledger.attempts import AttemptLedger
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.predictions import prediction
from agentdebt.replay.attempts.setup import Setup
from agentdebt.study.schema import Study


def write_predictions(study: Study, files: Mapping[str, Path]) -> None:
    """Write each model's finished attempts to its file in `files`, and print a summary."""
    ledger = AttemptLedger(study.ledger)
    with current_plan(study, Setup.of(study)) as plan:
        warn_of_paying_again(plan)
    rows: dict[str, list[dict[str, str]]] = {name: [] for name in files}
    for attempt in plan.attempts:
        if attempt.finished and attempt.model in files:
            # When it is read back, a row without a project counts for all that have its issue.
            project = {"project": attempt.project} if len(study.projects) > 1 else {}
            row = prediction(ledger, store_of(attempt.project), attempt)
            rows[attempt.model].append(row | project)
    if not any(rows.values()):
        raise UserError("no attempt has finished with these settings; see `agentdebt status`")

    planned = Counter(attempt.model for attempt in plan.attempts)
    written = [
        (name, _write(files[name], own), len(own), planned[name] - len(own))
        for name, own in rows.items()
    ]
    print_table(["model", "file"], ["exported", "left out"], written)
    print("Left out: tasks that the last `run` or `plan` found, but that have no finished attempt.")
    for name, own in rows.items():
        if shared := [i for i, n in Counter(row["instance_id"] for row in own).items() if n > 1]:
            print(
                f"warning: {files[name]} has issues of one name in several projects, such as "
                f"{shared[0]}. SWE-bench's harness keeps only the last; split the file by `project`"
            )


def _write(file: Path, rows: list[dict[str, str]]) -> str:
    if not rows:
        file.unlink(missing_ok=True)  # An earlier file would pass for a part of this export.
        return "(none)"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="ascii")
    return str(file)
