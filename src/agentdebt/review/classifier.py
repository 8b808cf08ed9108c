"""Linear classifiers of a comment's category, and choosing their settings."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import LinearSVC

from agentdebt.core.runtime.progress import counted
from agentdebt.review.comment import Comment
from agentdebt.review.features import Features, Weights, mix

Grouping = Callable[[Comment], str]
BY_PULL: Grouping = attrgetter("pull")

FEWEST = 5  # comments that a category needs in order to be learnt

_INNER_FOLDS = 3


class Settings(NamedTuple):
    weights: Weights
    c: float = 1.0

    def __str__(self) -> str:
        return " ".join(
            f"{name}={value:g}" for name, value in {**self.weights, "C": self.c}.items()
        )


PUBLISHED = Settings({"published_words": 1, "published_code": 1})
_OF_TEXT = {"words": 1.0, "letters": 1.0, "text_vector": 1.0}
_OF_DIFF = {"path": 1.0, "tail": 1.0, "line": 1.0}
_WIDER = _OF_DIFF | {"path": 0.5, "hunk_vector": 0.5}
CANDIDATES = {
    "comment": [
        Settings(weights, c)
        for weights in (_OF_TEXT, _OF_TEXT | {"path": 0.4, "line": 0.4})
        for c in (0.1, 0.3, 1)
    ],
    "diff": [
        Settings(weights, c)
        for weights in (_OF_DIFF, _WIDER, _WIDER | {"shape": 1})
        for c in (0.03, 0.1, 0.3)
    ],
}


def svc(c: float) -> Any:
    return LinearSVC(C=c, class_weight="balanced", random_state=0, max_iter=10_000)


def calibrated_svc(c: float) -> Any:
    return CalibratedClassifierCV(svc(c), cv=FEWEST)


def logistic(c: float) -> Any:
    return LogisticRegression(C=c, class_weight="balanced", max_iter=10_000)


class Classifier:
    """A fitted classifier of categories. Its training comments must have two or more of them."""

    def __init__(
        self, training: Sequence[Comment], settings: Settings, kind: Callable[[float], Any] = svc
    ) -> None:
        self.settings, self._features = settings, Features(settings.weights, training)
        self._model = kind(settings.c).fit(self.matrix(training), categories(training))

    def matrix(self, comments: Sequence[Comment]) -> Any:
        """Return the comments' weighted features, a row for each."""
        return mix(self._features.of(comments), self.settings.weights)

    def predict(self, comments: Sequence[Comment]) -> list[str]:
        return list(map(str, self._model.predict(self.matrix(comments))))

    def likeliest(self, comments: Sequence[Comment]) -> list[tuple[str, float]]:
        """Return each comment's likeliest category and its probability. It must be calibrated."""
        chances = self._model.predict_proba(self.matrix(comments))
        return [(str(self._model.classes_[own.argmax()]), float(own.max())) for own in chances]


def categories(comments: Sequence[Comment]) -> list[str]:
    return [str(own.category) for own in comments]


def learnable(comments: Sequence[Comment]) -> list[Comment]:
    """Return the comments of the categories that are common enough, if two or more are."""
    counts = Counter(own.category for own in comments if own.category)
    common = {category for category in counts if counts[category] >= FEWEST}
    return [own for own in comments if own.category in common] if len(common) > 1 else []


def folds(
    comments: Sequence[Comment], count: int, group: Grouping, seed: int
) -> Iterator[tuple[list[Comment], list[Comment]]]:
    """Yield each fold's training and test comments, which share no group.

    With fewer groups than folds, it yields nothing.
    """
    groups, labels = list(map(group, comments)), categories(comments)
    if len(set(groups)) < count:
        return
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
        splits = list(splitter.split(labels, labels, groups))
    for training, test in (split for split in splits if len(split[1])):
        yield [comments[at] for at in training], [comments[at] for at in test]


def tune(training: Sequence[Comment], given: str, seed: int, group: Grouping = BY_PULL) -> Settings:
    """Return the settings with the best cross-validated macro-F1. A tie goes to the first.

    `given` says what the classifier sees: the `comment`, or only the `diff`.
    """
    candidates, truth = CANDIDATES[given], []
    blocks = sorted({name for own in candidates for name in own.weights})
    predicted: list[list[str]] = [[] for _ in candidates]
    inner_folds = list(folds(training, _INNER_FOLDS, group, seed))
    for seen, unseen in counted(inner_folds, "folds of tuning"):
        if len(set(labels := categories(seen))) > 1:
            features = Features(blocks, seen)
            inner, outer = features.of(seen), features.of(unseen)
            truth += categories(unseen)
            for (weights, c), own in zip(candidates, predicted, strict=True):
                own += list(svc(c).fit(mix(inner, weights), labels).predict(mix(outer, weights)))
    merits = [f1_score(truth, own, average="macro") if truth else 0 for own in predicted]
    return candidates[int(np.argmax(merits))]
