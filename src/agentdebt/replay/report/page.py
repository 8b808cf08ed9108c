"""The report: one HTML file that needs no other, with the files for a paper beside it."""

from collections.abc import Mapping
from pathlib import Path

from agentdebt.core.report.numbers import MISSING
from agentdebt.core.report.section import Exhibits, write_section
from agentdebt.core.report.words import listed
from agentdebt.core.tables.columns import ALL_MODELS, BM25_METHODS
from agentdebt.replay.report import verdicts
from agentdebt.replay.report.figures import (
    attrition,
    compounding,
    forest,
    localization,
    tradeoff,
    trajectories,
)
from agentdebt.replay.report.listings import all_listings
from agentdebt.replay.report.macros import macros
from agentdebt.replay.report.results import Results
from agentdebt.replay.report.sentences import sentences

_OPENING = r"""Projects: \result{study/projects}. Closed issues: \result{study/issues}, of which
\result{study/tasks} became tasks. Models: \result{study/models}.
"""


def write_report(
    results: Results, page: Path, figures: Path, others: Mapping[str, str] = {}
) -> None:
    """Write the page, its figures and its paper's files. `others` are other studies' sections."""
    of_models = tradeoff, compounding, attrition, localization, forest, trajectories
    parts = of_models if results.models else [attrition]
    drawings = (drawing for part in parts for drawing in part.drawings(results))
    write_section(
        results,
        Exhibits(all_listings(results), drawings, macros(results), _OPENING),
        "agentdebt.replay.report",
        "report.html",
        page,
        page.parent,
        figures,
        others=others,
        sentences=sentences(results),
        verdicts=verdicts.verdicts(results),
        no_production=verdicts.no_production(results),
        listed=listed,
        MISSING=MISSING,
        ALL_MODELS=ALL_MODELS,
        BM25_METHODS=BM25_METHODS,
    )
