"""Finding a change's past reviews and its likely category."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentdebt.review.classifier import Classifier, learnable, tune
from agentdebt.review.comment import Comment
from agentdebt.review.index import CommentIndex, Neighbour
from agentdebt.review.tables import GIVEN, ROUTED

_VOTERS = 3


class Context(NamedTuple):
    """What a prompt adds to a change: its past reviews, and its likely category."""

    neighbours: Sequence[Neighbour] = ()
    category: str | None = None
    subcategory: str | None = None


def fit_router(comments: Sequence[Comment], method: str, seed: int) -> Classifier | None:
    """Fit the classifier that guesses a change's category.

    None stands for the neighbours' vote, which is also used when there are too few labels.
    """
    labelled = [own for own in comments if own.category in ROUTED]
    # Self-training's labels favour the easy categories, and the cross-validation has none of them.
    given = [own for own in labelled if own.labelled_by == GIVEN]
    training = learnable(given) or learnable(labelled)
    if method == "vote" or not training:
        return None
    return Classifier(training, tune(training, "diff", seed))


def context_of(change: Comment, index: CommentIndex, router: Classifier | None, k: int) -> Context:
    """Return a change's k nearest past reviews, and its likely category and subcategory."""
    change = change.before_review()
    nearest = index.nearest(change.hunk_vector)
    labelled = [own.comment for own in nearest if own.comment.category in ROUTED]
    votes = (own.category for own in labelled[:_VOTERS])
    category = router.predict([change])[0] if router else _commonest(votes)
    alike = [own.subcategory for own in labelled if own.category == category]
    return Context(nearest[:k], category, _commonest(alike[:_VOTERS]))


def _commonest(labels: Iterable[str | None]) -> str | None:
    """Return the commonest label. A tie goes to the first, which is the nearest neighbour's."""
    return next((label for label, _ in Counter(filter(None, labels)).most_common(1)), None)
