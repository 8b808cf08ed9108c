"""Keeping one model's requests within the study's budget."""

from agentdebt.core.ledger.spending import Spending, Spent
from agentdebt.core.llm.config import Budget, Prices
from agentdebt.core.llm.reply import TokenUsage
from agentdebt.core.runtime.user_messages import UserError


class Meter:
    def __init__(self, spending: Spending, budget: Budget, prices: Prices | None) -> None:
        self._spending, self._budget, self._prices = spending, budget, prices

    def check(self) -> Spent:
        """Return the total spent so far, or raise `UserError` if it has reached the budget."""
        total = self._spending.total()
        for name, limit in self._budget:
            if limit is not None and getattr(total, name) >= limit:
                raise UserError(
                    f"the budget (`{name}`: {limit:,}) is spent; raise it and run again, which "
                    "goes on where it stopped, or report on the finished ones with "
                    "`--config pay=never`"
                )
        return total

    def reserve(self, expected: TokenUsage) -> None:
        """Count a request's expected usage now, so that it counts even if the job is killed."""
        while not self._spending.replace(total := self.check(), total.plus(self._spent(expected))):
            pass

    def settle(self, expected: TokenUsage, used: TokenUsage) -> None:
        """Replace the reserved usage by what the request really used."""
        self._spending.add(self._spent(used).plus(self._spent(expected), sign=-1))

    def _spent(self, usage: TokenUsage) -> Spent:
        cost = usage.cost(self._prices) if self._prices else 0
        return Spent(1, usage.tokens, round(cost * 1e9))
