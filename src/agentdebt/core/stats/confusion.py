"""Scores of how well a predicted set matches a reference set."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Confusion:
    tp: int
    fp: int
    fn: int
    tn: int

    def scores(self) -> dict[str, float | None]:
        """Return the scores by name.

        One whose denominator is zero is None, and all are if the reference is empty.
        """
        tp, fp, fn, tn = self.tp, self.fp, self.fn, self.tn
        fractions = {
            "accuracy": (tp + tn, tp + fp + fn + tn),
            "precision": (tp, tp + fp),
            "recall": (tp, tp + fn),
            "f1": (2 * tp, 2 * tp + fp + fn),
            "mcc": (tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        }
        return {
            name: numerator / denominator if denominator and tp + fn else None
            for name, (numerator, denominator) in fractions.items()
        }

    def why_undefined(self) -> str | None:
        """Return the reason why some score is None, if one is."""
        if not self.tp + self.fn:
            return "empty_reference"
        if not self.tp + self.fp:
            return "empty_prediction"
        return None if self.tn + self.fp and self.tn + self.fn else "no_negatives"
