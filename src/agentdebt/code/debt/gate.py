"""The conditions on which a change fails, as `--fail-on` gives them."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from operator import attrgetter

from agentdebt.code.analyzers.catalogue import read_catalogue, without_terms
from agentdebt.code.analyzers.comparison import UNDEFINED
from agentdebt.code.debt.measuring import CATALOGUE
from agentdebt.code.debt.result import Debt
from agentdebt.code.matching import unmatched
from agentdebt.core.runtime.user_messages import UserError

FINDINGS = "findings"

_CONDITION = re.compile(r"([\w-]+)(?:[=>:]\+?(\d+(?:\.\d+)?|\.\d+))?")


class Gate:
    """Decides whether a change fails, by limits on its metrics and on its new findings."""

    def __init__(self, conditions: Iterable[str], analyzers: Sequence[str]) -> None:
        """Read conditions such as `findings` and `cognitive=5`, alone or joined by commas."""
        self._offered = without_terms(read_catalogue(CATALOGUE, analyzers))
        joined = re.sub(r"\s*([=>:])\s*", r"\1", ",".join(conditions))
        self.limits: dict[str, float] = {}
        for word in filter(None, re.split(r"[\s,;]+", joined)):
            name, limit = self._read(word)
            self.limits[name] = min(limit, self.limits.get(name, math.inf))
        if conditions and not self.limits:
            raise UserError(f"--fail-on is empty; write a condition, such as `{FINDINGS}`")

    def failures(self, debt: Debt) -> Iterator[str]:
        """Yield each reason for which a change fails. One that could not be measured does fail."""
        if self.limits and debt.gaps:
            yield "the change could not be measured"
            return
        for name, limit in self.limits.items():
            if name == FINDINGS:
                # One that goes and comes back alike has only moved, as when its method is renamed.
                _, new = unmatched(debt.removed, debt.introduced, attrgetter("rule", "message"))
                if (count := len(new)) > limit:
                    yield f"it introduces {count} finding{'s' * (count > 1)}{_allowed(limit)}"
            else:
                yield from self._of_metric(name, limit, debt)

    def _of_metric(self, name: str, limit: float, debt: Debt) -> Iterator[str]:
        totals = {key: own for key, own in debt.totals.items() if own.metric.name == name}
        if debt.files and len(totals) < len(debt.languages):
            self._require_measured(name, debt, {o.metric.analyzer for o in totals.values()})
        for key, total in totals.items():
            if total.missing not in (None, UNDEFINED):
                raise UserError(f"--fail-on: `{key}` has no value here ({total.missing})")
            if (total.worsening or 0) > limit:
                yield f"{key} changes by {total.value.change:+,.6g}{_allowed(limit)}"

    def _require_measured(self, name: str, debt: Debt, used: set[str]) -> None:
        """Refuse a metric that a changed language has, but only by an analyzer that did not run."""
        lacking = {
            own.analyzer
            for own in self._offered
            if own.name == name and own.analyzer not in used
            if {*own.languages} & {*debt.languages}
        }
        if lacking:
            raise UserError(f"--fail-on: `{name}` needs --{min(lacking)}")

    def _read(self, word: str) -> tuple[str, float]:
        if not (found := _CONDITION.fullmatch(word)):
            raise UserError(
                f"--fail-on: `{word}` is no condition; write `{FINDINGS}`, a metric such as "
                "`design_smells`, or a metric with its limit, such as `cognitive=5`"
            )
        name, known = found[1].lower().replace("-", "_"), {m.name for m in self._offered}
        if name not in {FINDINGS, *known}:
            close = get_close_matches(name, [FINDINGS, *sorted(known)], 1)
            hint = f"do you mean `{close[0]}`?" if close else "--json lists the metrics"
            raise UserError(f"--fail-on: `{name}` is no metric, nor `{FINDINGS}`; {hint}")
        return name, float(found[2] or 0)


def _allowed(limit: float) -> str:
    return f", and the limit is {limit:g}" if limit else ""
