"""The total that was spent through a ledger, failed tries included.

The total is the name of the one file in a folder. Renaming it succeeds only for a job that knows
the current total, so parallel jobs need no lock, and a killed one leaves nothing half-written.
"""

import re
import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentdebt.core.runtime.user_messages import UserError

_NAME = "{}-requests_{}-tokens_{}-billionths"
_TOTAL = re.compile(_NAME.format(*[r"(-?\d+)"] * 3))
_LOOKS = 1000


class Spent(NamedTuple):
    requests: int = 0
    tokens: int = 0
    billionths: int = 0  # of the currency; whole numbers add up exactly

    @property
    def cost(self) -> float:
        return self.billionths / 1e9

    def plus(self, other: "Spent", sign: int = 1) -> "Spent":
        return Spent(*(own + sign * more for own, more in zip(self, other, strict=True)))


class Spending:
    def __init__(self, ledger: Path) -> None:
        self._folder = ledger / "spent"

    def total(self) -> Spent:
        if not self._folder.exists():
            return Spent()
        for _ in range(_LOOKS):
            # A listing made during a rename may show both names, or neither.
            found = [m for file in self._folder.iterdir() if (m := _TOTAL.fullmatch(file.name))]
            if len(found) == 1:
                return Spent(*map(int, found[0].groups()))
            time.sleep(0.002)
        raise UserError(
            f"{self._folder} must hold one file, whose name is the total spent, like "
            f"{_NAME.format(12, 3400, 56000000)}; restore it, or add several up into one"
        )

    def replace(self, known: Spent, new: Spent) -> bool:
        """Set the total to `new`. Return False if another job has changed it from `known`."""
        if not self._folder.exists():
            self._start()
        try:
            (self._folder / _NAME.format(*known)).rename(self._folder / _NAME.format(*new))
        except FileNotFoundError:
            return False
        return True

    def add(self, amount: Spent) -> None:
        while not self.replace(total := self.total(), total.plus(amount)):
            pass

    def _start(self) -> None:
        first = self._folder.with_name(f".spent-{uuid.uuid4().hex}")
        first.mkdir(parents=True)
        (first / _NAME.format(*Spent())).touch()
        with suppress(OSError):  # Another job was first.
            first.rename(self._folder)
        shutil.rmtree(first, ignore_errors=True)
