"""The report: one HTML file that needs no other, with the files for a paper beside it."""

from collections.abc import Mapping
from pathlib import Path

from agentdebt.report import tally, verdicts
from agentdebt.report.figures import attrition, forest, localization, trajectories
from agentdebt.report.listings import all_listings
from agentdebt.report.macros import macros
from agentdebt.report.results import Results
from agentdebt.report.section import Exhibits, write_section
from agentdebt.tables.columns import ALL_MODELS, BM25_METHODS

_OPENING = r"""Projects: \result{study/projects}. Closed issues: \result{study/issues}, of which
\result{study/tasks} became tasks. Models: \result{study/models}.
"""


def write_report(
    results: Results, page: Path, figures: Path, others: Mapping[str, str] = {}
) -> None:
    """`others` are the other studies' sections."""
    parts = attrition, *((localization, forest, trajectories) if results.models else ())
    drawings = (drawing for part in parts for drawing in part.drawings(results))
    write_section(
        results,
        Exhibits(all_listings(results), drawings, macros(results), _OPENING),
        "report.html",
        page,
        page.parent,
        figures,
        others=others,
        verdicts=verdicts.verdicts(results),
        no_production=verdicts.no_production(results),
        listed=tally.listed,
        ALL_MODELS=ALL_MODELS,
        BM25_METHODS=BM25_METHODS,
    )
