"""A guard on the default cutoff, which suits a tracker's issues and not listed instances."""

from collections.abc import Iterable

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.tables.table import Row
from agentdebt.replay.tasks.releases import AFTER_CUTOFF

# An issue that comes with any of these is an instance, as a benchmark lists them.
GIVEN = "base_commit", "fix_commit", "patch"


def refuse_to_drop_instances(
    project: str, issues: Iterable[Row], tasks: Iterable[Row], cutoff: str
) -> None:
    """Stop a study that names no cutoff, if the default would leave out an instance."""
    instances = {issue["issue"] for issue in issues if any(issue[name] for name in GIVEN)}
    late = (task["issue"] for task in tasks if task["excluded"] == AFTER_CUTOFF)
    if dropped := [issue for issue in late if issue in instances]:
        raise UserError(
            f"the default cutoff, {cutoff}, would leave out {len(dropped):,} of the "
            f"{len(instances):,} instances listed for {project}, such as {dropped[0]}. Add "
            f"`cutoff: null` to the study file to keep them all, or give a date"
        )
