"""The study's protocol, beside the one that `agentdebt freeze` recorded."""

from agentdebt.core.tables.table import Table, flag, text

PROTOCOL = Table(
    "tables/protocol.csv",
    "item of the protocol, as it is now or as it was frozen",
    key={
        "part": text("`settings`, `prompt`, `sample` or `tools`."),
        "item": text("Such as `alpha`, `models.m.model`, a project, or a tool's name."),
    },
    values={
        "value": text("Its value in this run; missing if the item is gone."),
        "frozen": text("Its frozen value; missing if the item is new, or nothing is frozen."),
        "deviates": flag(
            "Whether the two differ; missing if nothing is frozen, or the version that froze it "
            "did not record this item."
        ),
        "frozen_at": text("When the protocol was frozen, in ISO 8601; the same in every row."),
    },
    recomputed=False,
)
