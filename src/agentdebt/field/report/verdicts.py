"""Sentences on each agent: what the published tests find, and what remains after adjusting."""

from collections.abc import Iterator

from agentdebt.code.diffs.smell_kinds import SMELLS
from agentdebt.core.report import numbers
from agentdebt.core.report.rows import where
from agentdebt.core.tables.table import Row
from agentdebt.field.report.results import FieldResults, is_higher
from agentdebt.field.tables import MEASURES, VARIANTS

_BALANCED = 0.1  # standard deviations


def verdicts(results: FieldResults, cohort: str) -> Iterator[tuple[str, str]]:
    """Yield each variant's heading, with a sentence on what it finds for the cohort.

    The single kinds of smell are left to the table.
    """
    contrasts = [own for name, own in results.contrasts(cohort).items() if name not in SMELLS]
    for variant, heading in VARIANTS.items():
        tests = [own[variant] for own in contrasts if own[variant]["p"] is not None]
        found = [test for test in tests if results.is_found(test)]
        sides = {
            "Higher": [test for test in found if is_higher(test)],
            "Lower": [test for test in found if not is_higher(test)],
        }
        said = " ".join(f"{side}: {_labels(own)}." for side, own in sides.items() if own)
        otherwise = f"No difference shown in {len(tests)} tested." if tests else "Not testable."
        doubt = _imbalance(results, cohort) if variant == "matched" and tests else ""
        yield heading, (said or otherwise) + doubt


def _imbalance(results: FieldResults, cohort: str) -> str:
    """Return a warning if the matched pairs still differ in size.

    They can, since a size band is wide, and within it partners are chosen by time.
    """
    rows = where(results.balance, cohort=cohort, covariate="log_lines", sample="matched")
    apart = max((abs(r["standardised"] or 0) for r in rows if r["stage"] != "matching"), default=0)
    if apart <= _BALANCED:
        return ""
    return f" The pairs still differ in size, by up to {numbers.number(apart)} standard deviations."


def _labels(tests: list[Row]) -> str:
    labels = (MEASURES[test["measure"]].label for test in tests)
    return "; ".join(label[0].lower() + label[1:] for label in labels)
