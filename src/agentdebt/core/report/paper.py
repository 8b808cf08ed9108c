"""The files for a paper: each table as CSV and LaTeX, the macros, and a document of them all."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from agentdebt.core.report import latex
from agentdebt.core.report.figure_files import SavedFigure
from agentdebt.core.report.listing import Listing

_OPENING = r"""% Compile with `pdflatex main`, here. The next run replaces the whole folder.
\documentclass{article}
\usepackage[a4paper,margin=1.6cm,includefoot]{geometry}
\usepackage{booktabs,graphicx}
\input{numbers}
\renewcommand{\topfraction}{0.95}\renewcommand{\textfraction}{0}\setcounter{topnumber}{5}
\setcounter{totalnumber}{5}\renewcommand{\floatpagefraction}{0.8}\extrafloats{200}
\begin{document}
\section*{\result{study/title}}
The data are \result{study/data}. The significance level is \result{study/alpha}, and intervals are
at \result{study/confidence}.
"""


def write_paper(
    about: str,
    macros: str,
    listings: Collection[Listing],
    pictures: Collection[SavedFigure],
    folder: Path,
    synthetic: bool,
) -> None:
    """Write the tables, the macros and `main.tex`. `about` and `macros` are LaTeX."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {"numbers": macros}
    for listing in listings:
        listing.write_csv(folder / f"{listing.name}.csv", synthetic)
        files[listing.name] = latex.table(listing, synthetic)
    body = [line for picture in pictures for line in _figure(picture, folder, synthetic)]
    body += [r"\clearpage", *(rf"\input{{{listing.name}}}" for listing in listings)]
    files["main"] = _OPENING + about + "\n".join([*body, r"\end{document}", ""])
    for name, text in files.items():
        (folder / f"{name}.tex").write_text(text, encoding="utf-8")


def _figure(picture: SavedFigure, folder: Path, synthetic: bool) -> Iterator[str]:
    file = Path(os.path.relpath(picture.pdf, folder)).as_posix()
    yield r"\begin{figure*}[htp]\centering"
    yield rf"\includegraphics[width=\linewidth,height=0.85\textheight,keepaspectratio]{{{file}}}"
    label = rf"\label{{fig:{picture.name}}}"
    yield latex.caption(picture.title, picture.caption, synthetic) + label
    yield r"\end{figure*}"
