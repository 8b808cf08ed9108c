"""What a statistical test gives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    """Either `p` or `not_testable` is set."""

    n: int
    test: str | None = None
    statistic: float | None = None
    p: float | None = None
    p_bonferroni: float | None = None
    p_bh: float | None = None
    effect_measure: str | None = None
    effect_size: float | None = None
    not_testable: str | None = None
    finding: str | None = None
    higher: int | None = None
    tied: int | None = None
    lower: int | None = None
    branch: str | None = None
    note: str | None = None
