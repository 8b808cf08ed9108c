"""The tables, amounts and warnings that several commands print."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from agentdebt.core.ledger.spending import Spent
from agentdebt.core.llm.config import Budget
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.plan import Plan

# Wider than any table: to fit a terminal, Rich would cut digits off a number.
_WIDTH = 10_000


def print_table(
    words: Sequence[str], numbers: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Print a table whose first columns, `words`, hold text, and whose others hold `numbers`."""
    columns = (Column(heading, justify="right") for heading in numbers)
    table = Table(*words, *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(f"{cell:,}" if isinstance(cell, int) else str(cell)) for cell in row))
    Console(width=_WIDTH).print(table, "")


def amount(value: float | None) -> str:
    """Format an amount for the terminal. A small one is never rounded to zero."""
    if value is None:
        return "unknown"
    if 0 < value < 0.0001:
        return "<0.0001"
    return f"{value:.4f}" if 0 < value < 1 else f"{value:,.2f}"


def budget_left(budget: Budget, spent: Spent) -> str:
    """Return a sentence on how much of the budget is left."""
    parts = []
    if budget.cost is not None:
        parts.append(f"{amount(max(budget.cost - spent.cost, 0))} of {amount(budget.cost)}")
    if budget.tokens is not None:
        parts.append(f"{max(budget.tokens - spent.tokens, 0):,} of {budget.tokens:,} tokens")
    if not parts:
        return "The study has no `budget`, so nothing stops its spending."
    return f"Left of the budget: {' and '.join(parts)}."


def warn_of_paying_again(plan: Plan, in_chains: str | None = None) -> None:
    """Print a warning if a run would refuse to start, lest it pay for attempts again."""
    try:
        plan.refuse_to_pay_again(in_chains)
    except UserError as refusal:
        print(f"warning: {refusal}")
