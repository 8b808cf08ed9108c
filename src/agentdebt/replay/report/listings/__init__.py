"""Every table of the report."""

from agentdebt.core.report.listing import Listing
from agentdebt.replay.report.listings import (
    attrition,
    audit,
    conduct,
    debt,
    localization,
    protocol,
    sensitivity,
    stability,
    tests,
    verification,
)
from agentdebt.replay.report.results import Results

_OF_MODELS = tests, localization, debt, sensitivity, conduct, verification, stability, audit


def all_listings(results: Results) -> list[Listing]:
    """Return Replay's tables. A study without models has only those of attrition and protocol."""
    parts = attrition, *(_OF_MODELS if results.models else ()), protocol
    return [own for part in parts for own in part.listings(results)]
