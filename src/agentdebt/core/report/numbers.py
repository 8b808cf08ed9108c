"""Formatting of numbers for readers. A missing value is shown as a dash."""

from collections.abc import Callable

import pandas as pd

MISSING = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"

Format = Callable[[float | None], str]


def number(value: float | None, digits: int = 2) -> str:
    if value is None or pd.isna(value):
        return MISSING
    return f"{value:z,.{digits}f}".replace("-", MINUS).replace("inf", "\N{INFINITY}")


def count(value: float | None) -> str:
    return number(value, 0)


def amount(value: float | None) -> str:
    """Format a metric's value, which may be billionths or millions. Only zero is shown as 0."""
    if value == 0:
        return "0"
    if value is None or not abs(value) < 1:
        return number(value, 0 if value and abs(value) >= 100 else 2)
    if abs(value) >= 0.001:
        return f"{value:#.{3 if abs(value) >= 0.1 else 2}g}".replace("-", MINUS)
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{mantissa}e{int(exponent)}".replace("-", MINUS)


def signed(value: float | None) -> str:
    """Format a metric's change, with a plus sign if it is positive."""
    return ("+" if value and value > 0 else "") + amount(value)


def rough(value: float | None, plus: str = "+") -> str:
    """Format a metric's change with two significant digits, as a sentence would give it."""
    if value is None or not 0.001 <= abs(value) < 100:
        return (signed if plus else amount)(value)
    return (plus if value > 0 else MINUS) + f"{float(f'{abs(value):.2g}'):g}"


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else number(p, 3)


def percent(share: float | None) -> str:
    """Format a share as a whole percentage. Only none is shown as 0%, and only all as 100%."""
    if share is None or pd.isna(share):
        return MISSING
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def ratio(part: float | None, whole: float | None) -> float | None:
    """Return `part / whole`, or None if either is missing or `whole` is zero."""
    return part / whole if part is not None and whole else None


def interval(low: float | None, high: float | None, show: Format = number) -> str:
    return "" if low is None or high is None else f"[{show(low)}, {show(high)}]"


def counted(amount: int, noun: str) -> str:
    """Return a count with its noun, such as `1 task` or `2 tasks`."""
    return f"{amount:,.0f} {noun}{'' if amount == 1 else 's'}"


def figure(value: float | None) -> str:
    """Format a metric's value. One patch's are mostly counts, which need no decimals."""
    return count(value) if value is not None and float(value).is_integer() else amount(value)


def signed_figure(value: float | None) -> str:
    return ("+" if value and value > 0 else "") + figure(value)
