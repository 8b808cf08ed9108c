"""One plain sentence for each question, for the top of the Field study's page."""

from collections.abc import Collection, Iterator

from markupsafe import Markup

from agentdebt.core.report import numbers
from agentdebt.core.report.rows import grouped, total, where
from agentdebt.core.report.words import Sentence, in_sentence, listed
from agentdebt.core.stats.answer import LESS, MORE, SAME, UNDECIDED
from agentdebt.core.tables.table import Row
from agentdebt.field.answers import PER_LINES
from agentdebt.field.config import MIXED, NO_AGENT
from agentdebt.field.debt.tables import EARLIER, UNLISTED
from agentdebt.field.report.answer_cells import gap
from agentdebt.field.report.results import FieldResults, findings_of, name_of
from agentdebt.field.tables import ALL_AGENTS

_CLAIMS = {MORE: "higher", LESS: "lower", SAME: "about the same"}
_UNKNOWN = EARLIER, UNLISTED
_PER_LINES = f" per {PER_LINES} changed lines"


def sentences(results: FieldResults) -> list[Sentence]:
    """Return the questions with their answers, that on debt first."""
    said = [
        Sentence("debt", "Do agents' pull requests add more debt?", _debt(results)),
        Sentence(
            "reverts",
            f"Are they reverted within {results.window} days?",
            _rate(results, "revert_named"),
        ),
        Sentence("churn", "Does more churn follow them?", _churn(results)),
        Sentence("smells", "Do they add security smells?", _rate(results, "any_smell")),
        Sentence("owners", "Who wrote today's debt?", _owners(results)),
    ]
    return [sentence for sentence in said if sentence.answer]


def like_for_like(answers: list[Row], alpha: float, is_share: bool, unit: str = "") -> str:
    """Say what these answers on one measure find: for all agents together, and then for each."""
    single = [row for row in answers if row["cohort"] != ALL_AGENTS]
    tested = sum(row["p"] is not None for row in single)
    clauses: list[str] = []
    for row in (*where(answers, cohort=ALL_AGENTS), *single):
        if claim := _CLAIMS.get(row["verdict"]):
            size = gap(row, is_share, "" if clauses else unit)
            clauses.append(Markup("<b>{} for {}</b>: {}").format(claim, _who(row), size))
            if row in single and row["verdict"] != SAME and row["p"] * tested >= alpha:
                clauses[-1] += f", which may be chance among {tested} agents"
    undecided = where(single, verdict=UNDECIDED)
    if undecided and clauses:
        clauses.append(f"undecided for {listed(map(_who, undecided))}")
    elif undecided:
        fullest = max(answers, key=lambda row: row["n"])
        names = f"all {len(undecided)} agents" if undecided[2:] else listed(map(_who, undecided))
        clauses.append(
            Markup("<b>undecided for {}</b>{}").format(names, _doubt(fullest, is_share, unit))
        )
    return Markup("; ").join(clauses)


def _doubt(answer: Row, is_share: bool, unit: str) -> str:
    if answer["low"] is not None:
        return f": {gap(answer, is_share, unit)}{' together' * (answer['cohort'] == ALL_AGENTS)}"
    if answer["undecided"] == "all_equal":
        return ", since nothing varies among those that can be compared"
    return f", with too few to compare ({numbers.counted(answer['n'], 'pull request')})"


def _debt(results: FieldResults) -> str:
    if not (leading := results.leading):
        return "That is not measured here. It needs a clone with source that the analyzers read."
    answers = results.answers_on(leading.name, leading.analyzer)
    if not answers:
        return "No pull request of an agent changes production code that could be measured."
    found = like_for_like(answers, results.alpha, is_share=False, unit=_PER_LINES)
    said: list[str] = [Markup("Like for like, {} is {}.").format(in_sentence(leading.label), found)]
    if (fullest := max(answers, key=lambda row: row["n"]))["low"] is not None:
        usual = numbers.rough(fullest["mean_against"])
        said.append(f"Similar {results.reference} ones change it by {usual}{_PER_LINES}.")
    return Markup(" ").join([*said, *_other_debt(results, leading.name)])


def _other_debt(results: FieldResults, leading: str) -> Iterator[str]:
    """Yield what else an agent adds more of, if that holds after Bonferroni's correction."""
    tested = [row for row in results.answers if row["analyzer"] and row["p"] is not None]
    tested = [row for row in tested if row["measure"] != leading and row["cohort"] != ALL_AGENTS]
    sure = [row for row in where(tested, verdict=MORE) if row["p"] * len(tested) < results.alpha]
    for cohort, rows in grouped(sure, "cohort").items():
        labels = listed(in_sentence(row["label"]) for row in rows)
        yield Markup("<b>{} adds more</b> {}.").format(name_of(cohort), labels)


def _owners(results: FieldResults) -> str:
    """Say how much the agents own, in each language that has a smell or a violation."""
    said = []
    for language, rows in grouped(results.today, "language").items():
        kinds = grouped(sorted(rows, key=lambda row: findings_of(row["analyzer"])), "analyzer")
        if not (kinds := {name: own for name, own in kinds.items() if total(own, "findings")}):
            continue
        agents = {row["cohort"] for row in rows}.difference(NO_AGENT, _UNKNOWN)
        lines = next(iter(kinds.values()))
        held = (
            f"{_share(own, agents, 'finding')} of the {findings_of(n)}" for n, own in kinds.items()
        )
        said.append(
            f"Agents' changes wrote {_share(lines, agents, 'line')} of the production lines in "
            f"{language.capitalize()}, which hold {listed(held)}."
        )
        if (unknown := _share(lines, _UNKNOWN, "line")) != numbers.percent(0):
            said.append(f"Another {unknown} of the lines are from outside the study's period.")
    return " ".join(said)


def _share(owners: list[Row], cohorts: Collection[str], kind: str) -> str:
    own = sum(row[f"{kind}_share"] or 0 for row in owners if row["cohort"] in cohorts)
    return numbers.percent(round(own, 9))


def _rate(results: FieldResults, measure: str) -> str:
    own, other = results.sides(measure)
    if not own:
        return ""
    said = f"In {own['events']:,} of {numbers.counted(own['n'], 'pull request')}"
    if other:
        said += f", as against {other['events']:,} of {other['n']:,} {results.reference} ones"
    found = like_for_like(results.answers_on(measure), results.alpha, is_share=True)
    return Markup("{}. Like for like, the rate is {}.").format(said, found) if other else f"{said}."


def _churn(results: FieldResults) -> str:
    own, other = results.sides("churn")
    if not (own and other):
        return ""
    means = (numbers.rough(row["mean"], "") for row in (own, other))
    said = "Their most changed file gets {} later commits on average, as against {}".format(*means)
    found = like_for_like(
        results.answers_on("churn"), results.alpha, is_share=False, unit=" commits"
    )
    return Markup("{}. Like for like, it is {}.").format(said, found)


def _who(answer: Row) -> str:
    cohort: str = answer["cohort"]
    return {ALL_AGENTS: "all agents together", MIXED: "those with several"}.get(cohort, cohort)
