"""Columns that several tables share."""

from agentdebt.core.tables.table import ColumnSpec, number, text

PROJECT = {"project": text("The project's name in the study file.")}
ISSUE = {"issue": text("The issue's key, without `#`.")}
MODEL = {"model": text("The model's name in the study file, or `human`.")}
LEVEL = {"level": text("`package`, `class` or `method`.")}
SCOPE = {"scope": text("`all` (production and test), `production` or `with_scratch`.")}
VARIANT = {"variant": text("`registered`, or a sensitivity analysis's name.")}
ANALYZER = {"analyzer": text("The analyzer that measures the metric.")}
METRIC = {"metric": text("The metric's name in `resources/metrics.csv`.")}


def interval(of: str, how: str = "") -> dict[str, ColumnSpec]:
    """Return the two columns of an estimate's confidence interval."""
    return {
        f"{of}_low": number(f"The lower end of its interval, at 1 - `alpha`{how}."),
        f"{of}_high": number("The upper end of that interval."),
    }


# The agreement of two raters.
KAPPA = {
    "agreement": number("The share of them with the same label."),
    "kappa": number("Cohen's kappa."),
    **interval("kappa"),
    "missing": text("Why kappa, or just its interval, is missing."),
}

# The model of a row that covers several. No study can give a model this name.
ALL_MODELS = "(all)"
# The model name of RQ1's reference, which is reserved too: the few methods that best match the
# issue's text.
BM25 = "(bm25)"
BM25_METHODS = 3
NOT_SAMPLED = "not_sampled"
STATUSES = ("applied", "empty", "broken", "unappliable", "missing")
