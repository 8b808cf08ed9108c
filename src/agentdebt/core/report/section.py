"""Writing of a study's part of the report, with its figures and its files for a paper."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from agentdebt.core.report.figure_files import save_drawings
from agentdebt.core.report.figure_style import Drawing
from agentdebt.core.report.listing import Listing
from agentdebt.core.report.macros import Entry, define_macros
from agentdebt.core.report.paper import write_paper
from agentdebt.core.report.rendering import templates
from agentdebt.core.report.study import StudyResults


class Exhibits(NamedTuple):
    """The tables, figures and LaTeX macros of a study's part of the report."""

    listings: Iterable[Listing]  # Those without a row are left out.
    drawings: Iterator[Drawing]
    entries: Iterator[Entry]
    opening: str = ""  # of the paper, in LaTeX


def write_section(
    results: StudyResults,
    exhibits: Exhibits,
    package: str,
    template: str,
    file: Path,
    top: Path,
    figures: Path | None = None,
    **values: Any,
) -> None:
    """Render a study's template to `file`, and write its figures and its files for a paper.

    The folder `paper` goes beside the file, and so does `figures` unless it is given. The section's
    links are relative to `top`. `values` are passed to the template.
    """
    paper, synthetic = file.with_name("paper"), results.synthetic
    pictures = save_drawings(exhibits.drawings, figures or file.with_name("figures"), synthetic)
    listings = {listing.name: listing for listing in exhibits.listings if listing.rows}
    about = {"title": results.title, "data": "synthetic" if synthetic else "real"}
    about |= {"alpha": f"{results.alpha:g}", "confidence": results.confidence}
    macros = define_macros([(("study",), about), *exhibits.entries], synthetic)
    write_paper(exhibits.opening, macros, listings.values(), pictures, paper, synthetic)
    environment = templates(package, top, paper, listings, pictures)
    environment.globals.update(values, results=results)
    file.write_text(environment.get_template(template).render(), encoding="utf-8")
