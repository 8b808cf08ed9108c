"""The Jinja environment that renders every study's part of the report."""

import os
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment
from markupsafe import Markup, escape

from agentdebt.core.pages.render import new_environment
from agentdebt.core.report import listing, numbers, rows
from agentdebt.core.tables.table import Row

if TYPE_CHECKING:  # A page alone needs no Matplotlib.
    from agentdebt.core.report.figure_files import SavedFigure

_SHARED = "agentdebt.core.report"


def templates(
    package: str,
    top: Path,
    paper: Path,
    listings: Mapping[str, listing.Listing],
    pictures: Sequence["SavedFigure"],
) -> Environment:
    """Return the Jinja environment of a study's package, with the shared templates too."""
    environment = new_environment(package, _SHARED)
    environment.filters.update(
        count=numbers.count,
        counted=numbers.counted,
        where=rows.where,
        total=rows.total,
        typeset=_typeset,
        embedded=_embedded,
        link=lambda file: Path(os.path.relpath(file, top)).as_posix(),
    )
    environment.globals.update(
        listings=listings,
        placed=set(),  # the listings that the templates have shown so far
        pictures=pictures,
        paper=paper,
        sections=listing.sections,
        marks=listing.marks,
    )
    return environment


def read_sections(files: Iterable[str]) -> Markup:
    """Join rendered sections of the report, read from their files."""
    return Markup("").join(Markup(Path(file).read_text(encoding="utf-8")) for file in files)


def write_page(
    page: Path,
    title: str,
    synthetic: bool,
    sections: Markup,
    protocol: Sequence[Row],
    pages: Sequence[str],
) -> None:
    """Write an HTML page that holds sections of the report, with links to the `pages` beside it."""
    template = templates(_SHARED, page.parent, page.parent, {}, []).get_template("page.html")
    results = {"title": title, "synthetic": synthetic, "protocol": protocol}
    text = template.render(results=results, body=sections, pages=pages, current=page.stem)
    page.write_text(text, encoding="utf-8")


def _typeset(text: str) -> Markup:
    """Escape a text, keep each interval on one line, and set the z of d_z as a subscript."""
    unbroken = re.sub(r"(?<=\d), (?=[-+\N{MINUS SIGN}\d][^\s\]]*\])", ",\N{NO-BREAK SPACE}", text)
    return escape(unbroken).replace("d_z = ", Markup("d<sub>z</sub> = "))


def _embedded(svg: Path) -> str:
    return "data:image/svg+xml;base64," + b64encode(svg.read_bytes()).decode()
