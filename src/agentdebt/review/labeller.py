"""Labelling comments by self-training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from agentdebt.core.runtime.progress import counted
from agentdebt.review.classifier import (
    PUBLISHED,
    Classifier,
    Settings,
    calibrated_svc,
    learnable,
    svc,
    tune,
)
from agentdebt.review.comment import Comment
from agentdebt.review.config import Labelling
from agentdebt.review.tables import GIVEN, MODEL_LABELLED, TAXONOMY


@dataclass
class Labeller:
    classifier: Classifier
    threshold: float
    finer: dict[str, Any]  # by category: its one subcategory, or a model of them

    def label(self, comments: Sequence[Comment]) -> list[Comment]:
        """Label the comments, and return only those whose confidence is above the threshold."""
        guesses = self.classifier.likeliest(comments) if comments else []
        return [
            replace(
                own,
                category=category,
                subcategory=self._subcategory(own, category),
                labelled_by=MODEL_LABELLED,
                confidence=chance,
            )
            for own, (category, chance) in zip(comments, guesses, strict=True)
            if chance > self.threshold
        ]

    def _subcategory(self, comment: Comment, category: str) -> str | None:
        finer = self.finer.get(category)
        if isinstance(finer, str | None):
            return finer
        return str(finer.predict(self.classifier.matrix([comment]))[0])


def self_train(
    comments: Sequence[Comment], terms: Labelling, seed: int, settings: Settings | None = None
) -> tuple[list[Comment], Labeller | None]:
    """Return all comments with the labels that self-training adds, and the last round's labeller.

    With too few given labels, the comments stay as they are, and there is no labeller.
    """
    given = learnable([own for own in comments if own.labelled_by == GIVEN])
    if not given:
        return list(comments), None
    if not settings:
        settings = PUBLISHED if terms.method == "linear_svc" else tune(given, "comment", seed)
    added: dict[str, Comment] = {}
    for _ in counted(range(terms.rounds), "rounds of self-training"):
        classifier = Classifier([*given, *added.values()], settings, calibrated_svc)
        labeller = Labeller(classifier, terms.threshold, _finer(classifier, given))
        rest = [own for own in comments if not own.category and own.id not in added]
        if not (sure := labeller.label(rest)):
            break
        added |= {own.id: own for own in sure}
    return [added.get(own.id, own) for own in comments], labeller


def _finer(classifier: Classifier, given: Sequence[Comment]) -> dict[str, Any]:
    """Map each category to its only subcategory, or to a classifier of its subcategories."""
    found: dict[str, Any] = {}
    for category, possible in TAXONOMY.items():
        own = [comment for comment in given if comment.subcategory in possible]
        labels = [comment.subcategory for comment in own]
        if not possible[1:]:
            found[category] = possible[0]
        elif len(set(labels)) > 1:
            found[category] = svc(classifier.settings.c).fit(classifier.matrix(own), labels)
    return found
