"""Cross-validating the labellers and routers on the comments with given labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from agentdebt.core.runtime.progress import counted
from agentdebt.core.tables.table import Row
from agentdebt.review.classifier import (
    BY_PULL,
    PUBLISHED,
    Classifier,
    Grouping,
    Settings,
    calibrated_svc,
    categories,
    folds,
    learnable,
    logistic,
    tune,
)
from agentdebt.review.comment import Comment
from agentdebt.review.config import Labelling
from agentdebt.review.index import CommentIndex
from agentdebt.review.labeller import self_train
from agentdebt.review.routing import context_of
from agentdebt.review.tables import GIVEN, ROUTED

_FOLDS, _REPEATS = 5, 2
_GROUPS: dict[str, Grouping] = {"pull_request": BY_PULL, "repository": attrgetter("repository")}

Predictions = tuple[
    str, str, Sequence[str | None], Settings | None
]  # input, method, labels, settings


def cross_validate(
    comments: Sequence[Comment], split: str, terms: Labelling, seed: int
) -> Iterator[Row]:
    """Yield every classifier's prediction for each held-out comment, in each repeat."""
    group, given = _GROUPS[split], [own for own in comments if own.labelled_by == GIVEN]
    four = [own for own in given if own.category in ROUTED]
    for count, chosen in ((4, four), (5, given if len(given) > len(four) else [])):
        plan = [
            (repeat, fold, training, test)
            for repeat in range(1, _REPEATS + 1 if learnable(chosen) else 0)
            for fold, (training, test) in enumerate(
                folds(chosen, _FOLDS, group, _REPEATS * seed + repeat - 1), 1
            )
        ]
        # Leaving out a fold that cannot be learnt would flatter the rest.
        if not all(learnable(training) for _, _, training, _ in plan):
            continue
        for repeat, fold, training, test in counted(plan, f"folds of {count} categories scored"):
            unseen = [
                replace(own, category=None, subcategory=None, labelled_by=None) for own in test
            ]
            found = [*_published(training, unseen)]
            found += _others(training, unseen, group, seed) if count == 4 else ()
            tries_self_training = (split, count, repeat) == ("pull_request", 4, 1)
            for given_as, method, predicted, settings in found:
                kept: Sequence[str | None] = [None] * len(test)
                if tries_self_training and given_as == "comment" and settings:
                    labelled = self_train([*unseen, *training], terms, seed, settings)[0]
                    kept = [own.category for own in labelled[: len(test)]]
                about = {"categories": count, "input": given_as, "method": method}
                about |= {"repeat": repeat, "fold": fold, "settings": settings and str(settings)}
                for own, guess, label in zip(test, predicted, kept, strict=True):
                    outcome = {"category": own.category, "predicted": guess, "self_trained": label}
                    yield about | {"id": own.id, "group": group(own)} | outcome


def _published(training: list[Comment], test: list[Comment]) -> Iterator[Predictions]:
    """Yield the predictions of the classifiers in the paper's Table 2."""
    yield "comment", "majority", _majority(training, test), None
    common = learnable(training)
    predicted = Classifier(common, PUBLISHED, logistic).predict(test)
    yield "comment", "logistic_regression", predicted, None
    predicted = Classifier(common, PUBLISHED, calibrated_svc).predict(test)
    yield "comment", "linear_svc", predicted, PUBLISHED


def _others(
    training: list[Comment], test: list[Comment], group: Grouping, seed: int
) -> Iterator[Predictions]:
    """Yield the predictions of the routers in the paper's Table 10, and of our tuned ones."""
    index, common = CommentIndex(training), learnable(training)
    changes = [own.before_review() for own in test]
    yield "diff", "majority", _majority(training, test), None
    yield "diff", "vote", [context_of(own, index, None, 0).category for own in changes], None
    for given_as, shown in (("comment", test), ("diff", changes)):
        settings = tune(common, given_as, seed, group)
        yield given_as, "tuned_svc", Classifier(common, settings).predict(shown), settings


def _majority(training: list[Comment], test: list[Comment]) -> list[str]:
    return [Counter(categories(training)).most_common(1)[0][0]] * len(test)
