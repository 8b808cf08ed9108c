"""The calibration sample: what raters are shown, and their labels."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from agentdebt.code.pairs.proposal import Proposal
from agentdebt.code.pairs.states import BUILD_ONLY, MATCHED, NOT_APPLICABLE, VERIFY_ONLY
from agentdebt.core.git.diffs import lines_of
from agentdebt.core.pages.diffs import Diff, ShownFile
from agentdebt.core.pages.render import render
from agentdebt.core.rating.config import Audit
from agentdebt.core.rating.consensus import Labels
from agentdebt.core.rating.handouts import Handouts, hand_out_and_read
from agentdebt.core.rating.items import RatingQuestion, item_id
from agentdebt.core.runtime.user_messages import warn
from agentdebt.core.stats.sampling import draw_sample
from agentdebt.core.tables.table import Row
from agentdebt.field.config import HUMAN, UNLABELLED
from agentdebt.field.pairs.reading import Key, read_changes
from agentdebt.field.pairs.tables import PAIRS

QUESTION = RatingQuestion(
    "pairs",
    "Which halves of this pair does the pull request show?",
    [
        "Go by what is on the page. Each pull request comes four times, once for each pair.",
        "Who wrote it is hidden as far as we can. Do not look it up.",
    ],
    {
        MATCHED: "the work, and its check",
        BUILD_ONLY: "the work, but no check",
        VERIFY_ONLY: "a check, but no work at this level",
        NOT_APPLICABLE: "neither",
    },
)


class Case(NamedTuple):
    """One pair of one pull request, which a rater labels."""

    key: Key
    pair: str
    change: Proposal

    @property
    def id(self) -> str:
        return item_id(self.key.name, self.pair, *(file.path for file in self.change.files))


def draw_cases(pulls: list[Row], changes: Sequence[str], settings: Audit) -> list[Case]:
    """Draw the calibration sample from the matched pull requests, half from each side.

    The draw does not depend on the states that the rules or the judge gave.
    """
    sides = {Key.of(p): p["cohort"] in (HUMAN, UNLABELLED) for p in pulls if p["match_id"]}
    units = {(sides[key], key.name): key for key, _ in read_changes(changes) if key in sides}
    drawn = {units[unit] for unit in draw_sample(list(units), settings, settings.seed)}
    if (size := settings.size) and len(drawn) < size:
        warn(f"only {len(drawn)} pull requests have a partner, and `calibration` asks for {size}")
    return [
        Case(key, pair, own) for key, own in read_changes(changes) if key in drawn for pair in PAIRS
    ]


def rate(cases: list[Case], sheets: Iterable[Path], settings: Audit, to: Handouts) -> Labels:
    """Read the filled sheets, and write each rater's page and blank sheet."""
    bodies = {case.id: _body(case) for case in cases}
    return hand_out_and_read(QUESTION, bodies, sheets, settings, to)


def label_rows(cases: list[Case], labels: Labels) -> Iterator[Row]:
    """Yield a row for each case and rater, with the label if there is one."""
    for case in cases:
        about = case.key._asdict() | {"pair": case.pair, "case": case.id}
        yield from (about | {"rater": r, "label": labels[r].get(case.id)} for r in labels)


def _body(case: Case) -> Markup:
    """Render a case for raters, with all of the diff that the judge sees."""
    lines = {file.path: list(lines_of(f"{file.hunks}\n".encode())) for file in case.change.files}
    diff = Diff([ShownFile(path, [], own, None) for path, own in lines.items()], None)
    own = {"pair": PAIRS[case.pair], "change": case.change, "diff": diff}
    return render("agentdebt.field.pairs", "case.html", **own)
