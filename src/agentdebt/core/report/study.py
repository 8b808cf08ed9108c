"""What every study's results say of themselves."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StudyResults:
    title: str
    alpha: float
    synthetic: bool

    @property
    def confidence(self) -> str:
        return f"{100 * (1 - self.alpha):g}%"
