"""Scoring the classifiers by their held-out predictions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from agentdebt.core.stats.noise import Floats
from agentdebt.core.tables.table import Row
from agentdebt.review.tables import ALL, TAXONOMY

_RESAMPLES = 2000
_KEY = "categories", "input", "method"
_TOO_FEW = "too few given labels, or groups, for five folds"
# Each classifier, with the paper's table, accuracy and macro-F1 where it was published.
_CLASSIFIERS = {
    (4, "comment", "majority"): (),
    (4, "comment", "logistic_regression"): (),
    (4, "comment", "linear_svc"): (),
    (4, "comment", "tuned_svc"): (),
    (4, "diff", "majority"): ("Table 10", 0.344, 0.128),
    (4, "diff", "vote"): ("Table 10", 0.664, 0.653),
    (4, "diff", "tuned_svc"): (),
    (5, "comment", "majority"): (),
    (5, "comment", "logistic_regression"): ("Table 2", 0.589, 0.414),
    (5, "comment", "linear_svc"): ("Table 2", 0.622, 0.398),
    (5, "comment", "zero_shot_llm"): ("Table 2", 0.494, 0.289),
}
_PUBLISHED = "published_in", "published_accuracy", "published_macro_f1"


def score_rows(predictions: pd.DataFrame, split: str, alpha: float, seed: int) -> Iterator[Row]:
    """Yield each classifier's scores, or why it has none, beside the published ones."""
    measured: dict[Any, pd.DataFrame] = dict(iter(predictions.groupby(list(_KEY))))
    for key, published in _CLASSIFIERS.items():
        row: Row = {"split": split, **dict(zip(_KEY, key, strict=True))}
        if split == "pull_request":
            row |= dict(zip(_PUBLISHED, published, strict=False))
        if key in measured:
            yield row | _scores(measured[key], alpha, seed)
        elif key[0] == 4:
            yield row | {"missing": _TOO_FEW}
        elif row.get("published_in"):
            lacking = f"no false positives, or {_TOO_FEW}"
            yield row | {"missing": "not run here" if key[2] == "zero_shot_llm" else lacking}


def self_training(predictions: pd.DataFrame) -> Iterator[Row]:
    """Yield how many labels self-training kept and got right, by method and category."""
    tried = predictions.query("categories == 4 and input == 'comment' and repeat == 1")
    for method, rows in tried.dropna(subset="settings").groupby("method"):
        for category, own in [(ALL, rows), *rows.groupby("category")]:
            correct = own["self_trained"] == own["category"]
            counts = {"n": len(own), "kept": own["self_trained"].count(), "correct": correct.sum()}
            yield {"method": method, "category": category} | counts


def _scores(rows: pd.DataFrame, alpha: float, seed: int) -> Row:
    """Return one classifier's scores, with an interval from resampling the split's groups."""
    groups, repeats = pd.factorize(rows["group"])[0], pd.factorize(rows["repeat"])[0]
    true, predicted = (pd.Index(TAXONOMY).get_indexer(rows[n]) for n in ("category", "predicted"))  # type: ignore[arg-type]
    confusions = np.zeros((groups.max() + 1, repeats.max() + 1, len(TAXONOMY), len(TAXONOMY)))
    np.add.at(confusions, (groups, repeats, true, predicted), 1)
    random, size = np.random.default_rng(seed), len(confusions)
    counts = (
        np.bincount(random.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES)
    )
    drawn = [
        _of_confusions(np.tensordot(own.astype(float), confusions, 1))["macro_f1"] for own in counts
    ]
    low, high = np.quantile(drawn, [alpha / 2, 1 - alpha / 2])
    bounds = {"n": rows["id"].nunique(), "macro_f1_low": low, "macro_f1_high": high}
    return _of_confusions(confusions.sum(axis=0)) | bounds


def _of_confusions(counts: Floats) -> Row:
    """Return the scores for counts by repeat, true category and predicted category.

    A category that no comment has does not count.
    """
    hits, true, predicted = np.diagonal(counts, axis1=1, axis2=2), counts.sum(2), counts.sum(1)
    f1 = 2 * hits / np.maximum(true + predicted, 1)
    return {
        "accuracy": hits.sum() / true.sum(),
        "macro_f1": f1[true > 0].mean(),
        "weighted_f1": (f1 * true).sum() / true.sum(),
    }
