"""Text and tables for plain pdflatex, with its default fonts and only booktabs and graphicx."""

import math
import re
import unicodedata
from collections.abc import Iterator

from agentdebt.core.report.listing import Cell, Listing, ListingRow, marks, sections

SYNTHETIC = "SYNTHETIC DATA: generated projects, scripted models."

# `\$` and a few like it would need a font that a basic installation has only as a bitmap.
_CHARACTERS = (
    {special: "\\" + special for special in "#%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\ensuremath{\sim}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "$": r"{\upshape\char36}",
        '"': r"\texttt{\char34}",
        # `\\` and `\midrule` take the first two for their arguments; the others form ligatures.
        "[": "{[}",
        "*": "{*}",
        "`": "{`}",
        "\N{EN DASH}": r"\textendash{}",
        "\N{EM DASH}": r"\textemdash{}",
        "\N{LEFT DOUBLE QUOTATION MARK}": r"\textquotedblleft{}",
        "\N{RIGHT DOUBLE QUOTATION MARK}": r"\textquotedblright{}",
        "\N{LEFT SINGLE QUOTATION MARK}": r"\textquoteleft{}",
        "\N{RIGHT SINGLE QUOTATION MARK}": r"\textquoteright{}",
        "…": r"\dots{}",
    }
    | {
        symbol: rf"\ensuremath{{{formula}}}"
        for symbol, formula in {
            "\N{MINUS SIGN}": "-",
            "±": r"\pm",
            "≈": r"\approx",
            "≠": r"\neq",
            "∞": r"\infty",
            "η": r"\eta",
            "β": r"\beta",
            "²": "^2",
        }.items()
    }
    | {letter: letter for letter in "ßæÆœŒøØłŁ"}
)
# Grave, acute, circumflex, tilde, macron, breve, dot, diaeresis, ring, double acute, caron, cedilla
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_PAGE_LINES = 48
_PROSE_CHARACTERS = 34
_NOTE_CHARACTERS = 110
_ALIGNMENTS = {"number": "r", "words": "l", "prose": "p{17em}"}


def escape(text: str) -> str:
    """Escape a text for LaTeX. A character that the fonts lack is shown as `[U+4E2D]`."""
    plain = " ".join(unicodedata.normalize("NFC", text).split())
    escaped = "".join(map(_character, plain))
    escaped = re.sub(r"([-'])(?=\1)", r"\1{}", escaped)
    return re.sub(r"^d\\_z(?= = |$)", r"d\\ensuremath{_z}", escaped)


def _character(character: str) -> str:
    if character in _CHARACTERS:
        return _CHARACTERS[character]
    if character.isascii() and character.isprintable():
        return character
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return rf"\{_ACCENTS[accents[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}]"


def caption(title: str, text: str, synthetic: bool) -> str:
    """Return a float's caption, with a warning in front if the data are synthetic."""
    label = rf"\textbf{{{SYNTHETIC}}} " if synthetic else ""
    return rf"\caption{{{label}{escape(f'{title}. {text}')}}}"


def table(listing: Listing, synthetic: bool) -> str:
    """Return a listing as LaTeX, with one float for each printed page.

    Unlike a longtable, a float can shrink to fit, and works in a two-column layout.
    """
    first, *later = _split_rows(listing)
    label = rf"\label{{tab:{listing.name}}}"
    floats = [_float(listing, first, caption(listing.title, listing.caption, synthetic) + label)]
    continued = r"\addtocounter{table}{-1}" + caption(f"{listing.title}, continued", "", synthetic)
    floats += [_float(listing, lines, continued) for lines in later]
    return "\\clearpage\n".join(floats)


def _split_rows(listing: Listing) -> list[list[ListingRow]]:
    """Split a listing's rows into groups that each fit on a printed page."""
    pages: list[list[ListingRow]] = [[]]
    used = 0.0
    for line in listing.lines:
        if pages[-1] and used + _height(listing, line, pages[-1]) > _PAGE_LINES:
            pages.append([])
            used = 0
        used += _height(listing, line, pages[-1])
        pages[-1].append(line)
    return pages


def _height(listing: Listing, line: ListingRow, above: list[ListingRow]) -> float:
    """Estimate a row's height in lines, including its section's heading and its notes."""
    own = zip(listing.columns, line.cells, strict=True)
    longest = max((len(cell.text) for column, cell in own if column.kind == "prose"), default=0)
    heads = line.section is not None and not (above and above[-1].section == line.section)
    notes = marks([line]).keys() - marks(above).keys()
    below = sum(len(note) + 5 for note in notes) / _NOTE_CHARACTERS
    return max(1 + listing.stacked, math.ceil(longest / _PROSE_CHARACTERS)) + 1.5 * heads + below


def _float(listing: Listing, lines: list[ListingRow], heading: str) -> str:
    notes = marks(lines)
    below = " ".join(rf"\textsuperscript{{{mark}}}{escape(note)}." for note, mark in notes.items())
    layout = "".join(_ALIGNMENTS[column.kind] for column in listing.columns)
    parts = [
        r"\begin{table*}[tp]",
        r"\centering",
        heading,
        r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{@{{}}{layout}@{{}}}}",
        r"\toprule",
        *_head(listing),
        *_body(listing, lines, notes),
        r"\bottomrule",
        r"\end{tabular}}",
        *([rf"\par\smallskip{{\scriptsize\raggedright {below}\par}}"] if notes else []),
        r"\end{table*}",
    ]
    return "\n".join(parts) + "\n"


def _head(listing: Listing) -> Iterator[str]:
    if groups := listing.groups:
        yield _row([rf"\multicolumn{{{span}}}{{c}}{{{escape(name)}}}" for name, span in groups])
        end = 0
        for name, span in groups:
            end += span
            if name:
                yield rf"\cmidrule(lr){{{end - span + 1}-{end}}}"
    yield _row([escape(column.heading) for column in listing.columns])


def _body(listing: Listing, lines: list[ListingRow], notes: dict[str, str]) -> Iterator[str]:
    columns = listing.columns
    for section, rows in sections(lines):
        yield r"\midrule"
        if section:
            heading = rf"\itshape {_cell(section, notes)}"
            yield _row([rf"\multicolumn{{{len(columns)}}}{{@{{}}l}}{{{heading}}}"])
        for cells in rows:
            for row in _stacked(cells) if listing.stacked else [cells]:
                own = zip(columns, row, strict=True)
                yield _row([_cell(cell, notes, column.kind == "prose") for column, cell in own])


def _stacked(cells: list[Cell]) -> list[list[Cell]]:
    return [[cell._replace(aside="") for cell in cells], [Cell("", cell.aside) for cell in cells]]


def _cell(cell: Cell, notes: dict[str, str], wraps: bool = False) -> str:
    text = _breakable(cell.text) if wraps else escape(cell.text)
    parts = [
        rf"\textbf{{{text}}}" if cell.strong else text,
        rf"\textsuperscript{{{notes[cell.note]}}}" if cell.note else "",
        rf" {{\scriptsize {escape(cell.aside)}}}" if cell.aside else "",
    ]
    return "".join(parts)


def _breakable(text: str) -> str:
    """Escape a text and allow breaks inside long words, such as a hash or an address."""
    words = (map(escape, re.findall(".{1,20}", word)) for word in text.split())
    return r"\rightskip=0pt plus 1fil\relax " + " ".join(r"\allowbreak{}".join(w) for w in words)


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
