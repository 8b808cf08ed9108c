"""Drawing the raters' sample of generated comments, handing it out, and reading their answers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from markupsafe import Markup

from agentdebt.core.git.diffs import FileDiff, lines_of
from agentdebt.core.pages.diffs import MOST_LINES_OF_A_FILE, excerpt
from agentdebt.core.pages.render import render
from agentdebt.core.rating.config import Audit
from agentdebt.core.rating.handouts import Handouts, hand_out_and_read
from agentdebt.core.rating.items import RatingQuestion, item_id
from agentdebt.core.rating.sheets import files_in
from agentdebt.core.runtime.user_messages import warn
from agentdebt.core.stats.sampling import draw_sample
from agentdebt.core.tables.table import Row
from agentdebt.review.evaluation.rubric import RUBRIC

_BLIND = "Which model wrote it is hidden, and so is the judge's score."
QUESTIONS = (
    RatingQuestion(
        "score",
        "How good is the candidate, given what the real reviewer wrote?",
        ["Go by its substance, not by its wording.", _BLIND],
        {str(score): RUBRIC[scores] for scores in reversed(RUBRIC) for score in scores},
    ),
    RatingQuestion(
        "fabrication",
        "Does the candidate state something that is demonstrably false?",
        ["Advice that is true but useless is no fabrication.", _BLIND],
        {
            "no": "all that it states can be so",
            "yes": "it names code or an API that does not exist, or contradicts the change",
        },
    ),
)


def draw(cases: Mapping[str, Row], answers: Iterable[Row], settings: Audit) -> list[Row]:
    """Draw a sample in proportion by model, k and category. The judge's scores play no part."""
    units = {
        (own["model"], own["k"], cases[own["id"]]["category"] or "", own["id"]): own
        for own in answers
        if own["text"] is not None
    }
    if (size := settings.size) and len(units) < size:
        warn(f"the models wrote only {len(units)} comments, and `calibration` asks for {size}")
    drawn = (units[unit] for unit in draw_sample(list(units), settings, settings.seed))
    return [own | {"case": item_id(own["id"], own["text"])} for own in drawn]


def rate(
    cases: Mapping[str, Row], drawn: Sequence[Row], settings: Audit, to: Handouts
) -> Iterator[Row]:
    """Write each rater's pages and blank sheets, and read the filled ones."""
    names = [question.name for question in QUESTIONS]
    for stray in (file for file in files_in(settings.labels) if file.name not in names):
        warn(f"{stray} is not read; sheets go into the folders {' and '.join(names)} there")
    bodies = {own["case"]: _body(cases[own["id"]], own["text"]) for own in drawn}
    for name, question in zip(names, QUESTIONS, strict=True):
        sheets, inside = files_in(settings.labels / name), to._replace(folder=to.folder / name)
        labels = hand_out_and_read(question, bodies, sheets, settings, inside)
        values = {answer: value for value, answer in enumerate(question.answers)}
        for rater, given in labels.items():
            for own in drawn:
                value = values.get(given.get(own["case"], ""))
                yield own | {"question": name, "rater": rater, "value": value}


def _body(case: Row, candidate: str) -> Markup:
    lines = list(lines_of(f"{case['hunk']}\n".encode()))
    remarks = ["its end only"] * (len(lines) > MOST_LINES_OF_A_FILE)
    diff = excerpt([FileDiff(case["path"], remarks, lines[-MOST_LINES_OF_A_FILE:])])
    own = {"diff": diff, "reference": case["text"], "candidate": candidate}
    return render("agentdebt.review.evaluation", "case.html", **own)
