"""Measuring each step of a chain, as a patch on the tree from which the model started."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from agentdebt.code.analyzers.states import Measurements
from agentdebt.code.analyzers.visit_order import Stop, plan_routes
from agentdebt.code.sources import Sources
from agentdebt.core.tables.table import Row
from agentdebt.replay.patches.reading import as_patch


def routes_through(
    sources: Sources, tasks: Iterable[Row], steps: Mapping[str, Sequence[Row]]
) -> list[list[Stop]]:
    """Return the routes through the starts of all steps. `steps` has each model's patches."""
    by_issue = {task["issue"]: task for task in tasks}
    patches = (
        as_patch(sources, model, by_issue[row["issue"]], row)
        for model, rows in steps.items()
        for row in rows
    )
    return plan_routes(sources, patches, [], processes=1)


def step_rows(model: str, steps: Sequence[Row], measured: Measurements) -> Iterator[Row]:
    """Yield one analyzer's rows of a chain's table of metrics."""
    # The task's base was measured in place of a start that the chain has not reached.
    unknown = {step["issue"] for step in steps if not step["parent"]}
    for row in measured.rows_of("metrics", model).rows():
        yield row | {"before": None} if row["issue"] in unknown else row
