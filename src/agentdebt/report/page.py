"""The report: one HTML file that needs no other, with the files for a paper beside it."""

from collections.abc import Mapping
from pathlib import Path

from agentdebt.report import tally, verdicts
from agentdebt.report.figures import attrition, forest, localization, trajectories
from agentdebt.report.figures.saving import save_drawings
from agentdebt.report.listings import all_listings
from agentdebt.report.macros import macros
from agentdebt.report.paper import write_paper
from agentdebt.report.rendering import templates
from agentdebt.report.results import Results
from agentdebt.tables.columns import ALL_MODELS, BM25_METHODS

_OPENING = r"""Projects: \result{study/projects}. Closed issues: \result{study/issues}, of which
\result{study/tasks} became tasks. Models: \result{study/models}.
"""


def write_report(
    results: Results, page: Path, figures: Path, others: Mapping[str, str] = {}
) -> None:
    """The tables and macros go into `paper`, beside the page. `others` are studies' sections."""
    parts = attrition, *((localization, forest, trajectories) if results.models else ())
    drawings = (drawing for part in parts for drawing in part.drawings(results))
    pictures = save_drawings(drawings, figures, results.synthetic)
    listings, paper = all_listings(results), page.with_name("paper")
    write_paper(_OPENING, macros(results), listings.values(), pictures, paper, results.synthetic)
    environment = templates(page.parent, paper, listings, pictures)
    environment.filters.update(listed=tally.listed)
    environment.globals.update(
        results=results,
        verdicts=verdicts.verdicts(results),
        no_production=verdicts.no_production(results),
        ALL_MODELS=ALL_MODELS,
        BM25_METHODS=BM25_METHODS,
    )
    page.write_text(environment.get_template("report.html").render(others=others), encoding="utf-8")
