"""The tables in which an analyzer says what a patch changed."""

from agentdebt.core.tables.columns import ISSUE, LEVEL, METRIC, SCOPE
from agentdebt.core.tables.table import Table, integer, number, text

METRICS = Table(
    "projects/{project}/metrics/{analyzer}/{model}.parquet",
    "task, scope and metric",
    key=ISSUE | SCOPE | METRIC,
    values={
        "before": number("The whole repository's value at the base; 0 for `diff`."),
        "after": number("Its value after the patch; for `diff`, that of the added lines."),
        "missing": text("Why `after` is missing, if it is."),
    },
)

_ROLE = {"role": text("`production`, `test` or `scratch`.")}

ENTITY_METRICS = Table(
    "projects/{project}/entity_metrics/{analyzer}/{model}.parquet",
    "touched class or method, and metric",
    key=ISSUE | LEVEL | {"entity": text("The entity's qualified name.")} | _ROLE | METRIC,
    values={
        "before": number("Its value at the base; missing if it is new, or has no such value."),
        "after": number("Its value after the patch; missing if it is gone, or has no such value."),
    },
)

FINDINGS = Table(
    "projects/{project}/findings/{analyzer}/{model}.parquet",
    "violation or smell that a patch introduced or removed",
    key=ISSUE
    | {
        "change": text("`introduced` or `removed`."),
        "path": text("The file."),
        "line": integer("The line: after the patch if introduced, before it if removed."),
        "rule": text("The analyzer's name for the rule."),
        "message": text("What the analyzer says."),
    },
    values=_ROLE
    | {
        "priority": text("The rule's priority or severity, in the analyzer's own words."),
        "entity": text("The method or class that holds it, if that is known."),
    },
)

BY_PATCH = {"metrics": METRICS, "entity_metrics": ENTITY_METRICS, "findings": FINDINGS}
