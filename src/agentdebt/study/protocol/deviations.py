"""Comparing a study's present protocol with its frozen one."""

from collections.abc import Iterable, Iterator

from agentdebt.core.runtime.user_messages import warn
from agentdebt.core.tables.table import Row
from agentdebt.study.protocol.frozen import FrozenProtocol
from agentdebt.study.protocol.record import StudyProtocol

_NAMED = 5


def compare(protocol: StudyProtocol, frozen: FrozenProtocol | None) -> Iterator[Row]:
    """Yield the rows of protocol.csv: each item's present and frozen value, and if they differ."""
    now, then = protocol.items(), frozen.items() if frozen else {}
    for part, item in now | then:
        value, earlier = now.get((part, item)), then.get((part, item))
        row: Row = {"part": part, "item": item, "value": value, "frozen": earlier}
        if frozen:
            is_known = earlier is not None or part == "sample" or frozen.could_hold(item)
            row["deviates"] = value != earlier if is_known else None
            row["frozen_at"] = frozen.frozen_at
            if part == "sample" and item in protocol.sample and earlier and value != earlier:
                row["value"] += f": {protocol.sample[item].since(frozen.protocol.sample[item])}"
        yield row


def warn_of_deviations(rows: Iterable[Row]) -> None:
    if items := [f"{row['item']} ({row['part']})" for row in rows if row["deviates"]]:
        rest = f" and {len(items) - _NAMED} more" if items[_NAMED:] else ""
        warn(
            f"the study deviates from its frozen protocol in {', '.join(items[:_NAMED])}{rest}; "
            "see results/tables/protocol.csv"
        )
