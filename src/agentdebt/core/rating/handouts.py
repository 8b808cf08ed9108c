"""A rater's handout: a page that needs no network, and a blank sheet in the same order."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from agentdebt.core.pages.render import write
from agentdebt.core.rating.config import ADJUDICATION, Audit
from agentdebt.core.rating.consensus import Labels, consensus
from agentdebt.core.rating.items import (
    COLUMNS,
    RatingQuestion,
    View,
    digest,
    place_in_order,
    sheet_name,
)
from agentdebt.core.rating.sheets import FORMAT, read_sheets, write_blank


class Handouts(NamedTuple):
    """The folder for a sample's pages and blank sheets, and the settings that they share."""

    folder: Path
    seed: int
    study: str  # the title, which tells these pages from another study's of the same cases
    synthetic: bool = False


def hand_out(
    question: RatingQuestion, rater: str, bodies: Mapping[str, Markup], to: Handouts
) -> None:
    """Write one rater's page and blank sheet. `bodies` holds each view's HTML, by its id."""
    order = sorted(bodies, key=lambda view: place_in_order(to.seed, rater, view))
    write(
        to.folder / f"{rater}.html",
        "agentdebt.core.rating",
        "rating.html",
        question=question,
        rater=rater,
        bodies={view: bodies[view] for view in order},
        synthetic=to.synthetic,
        study=digest(to.study)[:8],
        sample=digest(to.study, *sorted(bodies))[:8],
        blank=sheet_name(question.name, rater),
        COLUMNS=COLUMNS,
        FORMAT=FORMAT,
    )
    write_blank(question, rater, order, to.folder)


def hand_out_and_read(
    question: RatingQuestion,
    bodies: Mapping[str, Markup],
    sheets: Iterable[Path],
    settings: Audit,
    to: Handouts,
) -> Labels:
    """Read the filled sheets, write every handout, and return the labels.

    This is for items with one view each. The handout for adjudication gets the items on which the
    raters differ. The labels are keyed by `rater-1` and so on, so that no table holds a rater's
    name.
    """
    views = {item: View(item, item, {own: own for own in question.answers}) for item in bodies}
    labels = read_sheets(sheets, settings.raters, question, views, to.seed)
    for rater in settings.raters:
        hand_out(question, rater, bodies, to)
    disputed = {
        i: b for i, b in bodies.items() if consensus(i, labels, settings.raters).raters_differ
    }
    hand_out(question, ADJUDICATION, disputed, to)
    numbered = {f"rater-{n}": labels[rater] for n, rater in enumerate(settings.raters, 1)}
    return numbered | {ADJUDICATION: labels[ADJUDICATION]}
