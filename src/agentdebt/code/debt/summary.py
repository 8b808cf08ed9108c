"""A change's debt for people: as plain text, and as Markdown for a pull request."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from agentdebt.code.analyzers.report import Finding
from agentdebt.code.debt.result import Debt, Method, Total, Value

_BESIDE_THE_PRIMARY = "code_lines"
_OF_METHODS = {"cyclomatic": "Cyclomatic", "cognitive": "Cognitive", "code_lines": "Lines"}
_MOST_ROWS = 50  # of each list. A comment on GitHub may have 65,536 characters.


class _Listing(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: list[list[str]]
    numbers: range  # the columns that stand flush right
    code: Collection[int] = ()  # those that hold the user's own text


def as_text(debt: Debt, failures: Sequence[str], shown: Collection[str]) -> str:
    """Return the summary for a terminal. `shown` names metrics to list besides the usual ones."""
    parts = [_printable(_headline(debt))]
    for title, headings, rows, numbers, _ in _listings(debt, shown):
        table = [list(map(_printable, row)) for row in (headings, *rows[:_MOST_ROWS])]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        aligned = (
            (
                f"{c:>{w}}" if at in numbers else f"{c:{w}}"
                for at, (c, w) in enumerate(zip(row, widths, strict=True))
            )
            for row in table
        )
        lines = [f"  {'  '.join(row)}".rstrip() for row in aligned]
        parts.append("\n".join([title, *lines, *(f"  {own}" for own in _rest(rows))]))
    return "\n\n".join([*parts, *map(_printable, _closing(debt, failures))])


def as_markdown(debt: Debt, failures: Sequence[str], shown: Collection[str]) -> str:
    """Return the summary as GitHub's Markdown."""
    parts = ["## Technical debt", _as_prose(_headline(debt))]
    for title, headings, rows, numbers, code in _listings(debt, shown):
        rule = ["--:" if at in numbers else "---" for at in range(len(headings))]
        cells = ([_as_code(c) if at in code else c for at, c in enumerate(row)] for row in rows)
        lines = [f"| {' | '.join(row)} |" for row in [headings, rule, *cells][: _MOST_ROWS + 2]]
        parts += f"### {title}", "\n".join(lines), *_rest(rows)
    return "\n\n".join([*parts, *map(_as_prose, _closing(debt, failures))])


def _headline(debt: Debt) -> str:
    if debt.gaps:
        return f"The change cannot be measured in full, because {' and '.join(debt.gaps)}."
    if not debt.files:
        return "The change touches no production code."
    new, gone = len(debt.introduced), len(debt.removed)
    return (
        f"The change touches {_count(debt.files, 'file')} of production code. "
        f"It introduces {_count(new, 'finding')}, and removes {gone or 'none'}."
    )


def _listings(debt: Debt, shown: Collection[str]) -> Iterator[_Listing]:
    if not debt.files:
        return
    listed = {_BESIDE_THE_PRIMARY, *shown}
    totals = [
        _total(name, own, debt.languages)
        for name, own in debt.totals.items()
        if (own.metric.primary or own.metric.name in listed) and own.value.after is not None
    ]
    # The methods that gain most come first, since a long list is cut off.
    methods = sorted(debt.methods, key=lambda own: -_growth(own))
    about = "Place", "Rule", "In", "Detail"
    listings = (
        _Listing(
            "All production code", ("Metric", "Before", "After", "Change"), totals, range(1, 4)
        ),
        _Listing("Introduced", about, list(map(_finding, debt.introduced)), range(0), range(4)),
        _Listing("Removed", about, list(map(_finding, debt.removed)), range(0), range(4)),
        _Listing(
            "Methods",
            ("Place", "Method", *_OF_METHODS.values()),
            list(map(_method, methods)),
            range(2, 5),
            range(2),
        ),
    )
    yield from (own for own in listings if own.rows)


def _closing(debt: Debt, failures: Sequence[str]) -> list[str]:
    return [*debt.notes, *(f"Failed: {why}." for why in failures)]


def _total(name: str, total: Total, languages: Sequence[str]) -> list[str]:
    label, value = total.metric.label, total.value
    if len(languages) > 1:
        label += f" in {(name.removeprefix(total.metric.name)[1:] or languages[0]).capitalize()}"
    return [label, _number(value.before), _number(value.after), _number(value.change, "+")]


def _finding(finding: Finding) -> list[str]:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    return [place, finding.rule, _short(finding.entity), finding.message]


def _method(method: Method) -> list[str]:
    values = (method.values.get(name, Value(None, None)) for name in _OF_METHODS)
    name = _short(method.name) + f" (sum of {method.definitions})" * (method.definitions > 1)
    return [f"{method.path}:{method.line}", name, *map(_from_to, values)]


def _growth(method: Method) -> float:
    before, after = method.values.get("cognitive", (0, 0))
    return (after or 0) - (before or 0)


def _from_to(value: Value) -> str:
    before, after = map(_number, value)
    if before and after:
        return after if before == after else f"{before} -> {after}"
    return f"new {after}" if after else f"gone {before}" if before else ""


def _short(entity: str) -> str:
    """Return an entity's name without its package, which the path beside it tells."""
    owner, mark, method = entity.partition("#")
    return owner.rpartition(".")[2] + mark + method


def _number(value: float | None, sign: str = "") -> str:
    if not value:
        return "" if value is None else "0"
    return (
        f"{value:{sign},.0f}" if value == int(value) or abs(value) >= 1000 else f"{value:{sign}.3g}"
    )


def _count(number: int, thing: str) -> str:
    return f"{number or 'no'} {thing}{'s' * (number != 1)}"


def _rest(rows: Sequence[object]) -> list[str]:
    more = len(rows) - _MOST_ROWS
    return [f"There are {more:,} more, which --json lists."] if more > 0 else []


def _printable(text: str) -> str:
    """Spell out control characters, with which a file's name could steer the terminal."""
    return "".join(own if own.isprintable() else ascii(own)[1:-1] for own in text)


def _as_code(text: str) -> str:
    """Return a table's cell in which no character makes a link, a mention or a new cell."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return text and f"{fence} {_printable(text).replace('|', chr(92) + '|')} {fence}"


def _as_prose(text: str) -> str:
    """Return a sentence in which every word that might be markup stands as code."""
    plain = re.compile(r"[-+]?[A-Za-z0-9,']*[.,:]?")
    return " ".join(w if plain.fullmatch(w) else _as_code(w) for w in _printable(text).split(" "))
