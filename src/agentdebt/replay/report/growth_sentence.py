"""The first screen's answer on RQ3, from the best trajectory that each model has."""

from collections.abc import Iterator

from markupsafe import Markup

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.core.report import numbers
from agentdebt.core.report.rows import grouped, total, where
from agentdebt.core.report.words import in_brackets, in_sentence, listed
from agentdebt.core.stats.answer import LESS, MORE, SAME, UNDECIDED
from agentdebt.core.tables.table import Row
from agentdebt.replay.answers.debt import TOO_FEW
from agentdebt.replay.compounding.inference import MAY_BE_MERGING, NOT_MET
from agentdebt.replay.report.results import Results
from agentdebt.replay.tables.chains import ADDED_UP, CARRIED, CHAINED
from agentdebt.replay.tables.compounding import COMPOUNDS

_HOW = {
    CHAINED: "Chained on the model's own code",
    CARRIED: "Carried through the history",
    ADDED_UP: "Added up, as if nothing were overwritten",
}
_CLAIMS = {MORE: "more debt piles up", LESS: "less debt piles up", SAME: "no release differs"}
_DOUBTS = {
    MAY_BE_MERGING: "a chain ends up worse, but that may only be what merging loses of "
    "independent patches",
    NOT_MET: "a chain met its own code in too few projects",
}


def growth_sentence(results: Results, leading: list[Row]) -> str:
    """Say whether debt piles up. `leading` has the answers on one fix, which are a last resort."""
    if not results.evolution:
        return "This study leaves that question out, and measured no release."
    if not (metric := results.growth.leading(results.models)):
        untraced = "No task is in a release, so no history was followed. "
        is_released = total(results.projects, "released_tasks")
        return untraced * (not is_released) + _multiplied(results, leading)
    answers = results.growth.answers(results.models, metric)
    by_trajectory, parts = grouped(answers, "trajectory"), list[str]()
    for trajectory in (own for own in _HOW if own in by_trajectory):
        rows = by_trajectory[trajectory]
        clauses = [*_clauses(rows), *_compounding(results, metric, rows)]
        measure = "" if parts else f", in {in_sentence(rows[0]['label'])}"
        opening = Markup('<a href="#compounding">{}</a>{}').format(_HOW[trajectory], measure)
        parts.append(Markup("{}, {}.").format(opening, Markup("; ").join(clauses)))
    return Markup(" ").join([*parts, *_in_other_measures(results, answers)])


def _clauses(rows: list[Row]) -> Iterator[str]:
    by_answer = grouped(rows, "verdict")
    for answer in (own for own in _CLAIMS if own in by_answer):
        own = by_answer[answer]
        claim = Markup("<b>{} with {}</b>").format(_CLAIMS[answer], _names(own))
        row = max(own, key=lambda row: abs(row["slope"]))
        yield claim if answer == SAME else claim + f": {_per_release(row)}, and {_level(row, own)}"
    if own := by_answer.get(UNDECIDED, []):
        names = f"all {len(own)} models" if own == rows and own[2:] else _names(own)
        claim = Markup("it is <b>undecided for {}</b>").format(names)
        if all(row["undecided"] == TOO_FEW for row in own):
            claim += f", with too few projects ({max(row['projects'] for row in own)})"
        row = max(own, key=lambda row: _as_debt(row, "peak"))
        yield claim + (_seen(row, own) if own == rows else "")


def _seen(row: Row, among: list[Row]) -> str:
    """Give the worst that was seen, and never let a fall pass for cleaner code."""
    if not any(own["peak"] or own["slope"] for own in among):
        return ""
    is_below = min(_as_debt(row, "peak"), _as_debt(row, "last")) < 0
    caveat = ", though it may only have done less" if is_below else ""
    return f": {'at worst, ' if among[1:] else ''}{_level(row, among)}{caveat}"


def _compounding(results: Results, metric: Metric, rows: list[Row]) -> Iterator[str]:
    """Yield a clause on the chained models, from the first metric in which any compounds."""
    growth, answers, reasons = results.growth, set(), set()
    chained = [row["model"] for row in rows if row["trajectory"] == CHAINED]
    for own in (metric, *growth.metrics):
        tests = [test for model in chained if (test := growth.contrast(model, own, COMPOUNDS))]
        answers |= {test["verdict"] for test in tests}
        reasons |= {test["undecided"] for test in tests}
        if more := where(tests, verdict=MORE):
            measure = "" if own == metric else f" in {in_sentence(more[0]['label'])}"
            size = _per_release(max(more, key=lambda row: abs(row["slope"])))
            yield Markup("<b>it compounds for {}</b>{}, by {}{}").format(
                _names(more), measure, "up to " if more[1:] else "", size
            )
            return
    if answers == {SAME}:
        yield "it does not compound"
    elif answers:
        doubt = next((f": {words}" for why, words in _DOUBTS.items() if why in reasons), "")
        yield f"whether it compounds is undecided{doubt}"


def _in_other_measures(results: Results, answers: list[Row]) -> Iterator[str]:
    """Yield sentences on the models whose debt piles up, though not on the leading metric."""
    others = [row["model"] for row in answers if row["verdict"] != MORE]
    for metric in results.growth.metrics:
        more = where(results.growth.answers(others, metric), verdict=MORE)
        others = [own for own in others if not where(more, model=own)]
        for trajectory, how in _HOW.items():
            if rows := where(more, trajectory=trajectory):
                yield Markup("{}, in {}, <b>{} with {}</b>.").format(
                    how, in_sentence(rows[0]["label"]), _CLAIMS[MORE], _names(rows)
                )


def _per_release(row: Row) -> str:
    return f"{numbers.rough(row['slope'])} per release{in_brackets(row, numbers.rough)}"


def _level(row: Row, among: list[Row]) -> str:
    last = "" if row["last"] is None else f" and ends at {numbers.rough(row['last'])}"
    whose = f" with {row['model']}" if among[1:] else ""
    what = "the difference" if row["projects"] == 1 else "the mean project"
    return f"{what}{whose} peaks at {numbers.rough(row['peak'])}{last}"


def _as_debt(row: Row, summary: str) -> float:
    return float(row[summary] or 0) * (1 if row["worse"] == "higher" else -1)


def _names(rows: list[Row]) -> str:
    return listed(row["model"] for row in rows)


def _multiplied(results: Results, leading: list[Row]) -> str:
    """Add up the answer on one fix over the tasks that can have its metric."""
    by_verdict = grouped(leading, "verdict")
    if not leading or (metric := results.answers.metrics[0]).aggregation != "sum":
        return "That is not known, since this study's debt is no amount that adds up."
    if not (rows := by_verdict.get(MORE) or by_verdict.get(LESS)):
        if set(by_verdict) == {SAME}:
            return "Little would add up, since one fix shows little or no difference."
        return "That is undecided, as long as the debt of one fix is."
    row = max(rows, key=lambda row: abs(row["difference"]))
    tasks, kind = row["tasks"], ""
    projects = [own for own in results.projects if own["language"] in metric.languages]
    if projects != results.projects:
        tasks, kind = total(projects, "tasks"), f"{projects[0]['language'].capitalize()} "
    summed = {name: row[name] * tasks for name in ("difference", "low", "high")}
    return (
        f"If {row['model']} fixed all {tasks:,} {kind}issues in that way, its difference would "
        f"add up to {numbers.rough(summed['difference'])}{in_brackets(summed, numbers.rough)}."
    )
