"""What a rater is handed: a page that needs no network, and a blank sheet in the same order."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from markupsafe import Markup

from agentdebt.config.samples import ADJUDICATION, Audit
from agentdebt.pages.render import write
from agentdebt.rating.consensus import Labels, verdict
from agentdebt.rating.items import Question, View, digest
from agentdebt.rating.sheets import COLUMNS, read_sheets, write_blank


def hand_out(
    question: Question,
    rater: str,
    bodies: Mapping[str, Markup],
    folder: Path,
    seed: int,
    synthetic: bool,
) -> None:
    """`bodies` is by view. Each rater has an order of their own, so that they tire elsewhere."""
    order = sorted(bodies, key=lambda view: digest(seed, rater, view))
    write(
        folder / f"{rater}.html",
        "agentdebt.rating",
        "rating.html",
        question=question,
        rater=rater,
        bodies={view: bodies[view] for view in order},
        synthetic=synthetic,
        COLUMNS=COLUMNS,
    )
    write_blank(order, folder / f"{rater}.csv")


def hand_out_and_read(
    question: Question,
    bodies: Mapping[str, Markup],
    sheets: Iterable[Path],
    settings: Audit,
    folder: Path,
    synthetic: bool,
) -> Labels:
    """For items with one view each. Adjudication gets those on which the raters differ.

    The labels are by `rater-1` and so on, so that no table holds a rater's name.
    """
    views = {item: View(item, item, {own: own for own in question.answers}) for item in bodies}
    labels = read_sheets(sheets, settings.raters, question.answers, views)
    for rater in settings.raters:
        hand_out(question, rater, bodies, folder, settings.seed, synthetic)
    disputed = {
        i: b for i, b in bodies.items() if verdict(i, labels, settings.raters).raters_differ
    }
    hand_out(question, ADJUDICATION, disputed, folder, settings.seed, synthetic)
    numbered = {f"rater-{n}": labels[rater] for n, rater in enumerate(settings.raters, 1)}
    return numbered | {ADJUDICATION: labels[ADJUDICATION]}
