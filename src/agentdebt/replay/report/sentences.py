"""One plain sentence for each question, for the top of the report."""

from collections.abc import Iterable, Iterator, Sequence

from markupsafe import Markup

from agentdebt.core.report import numbers
from agentdebt.core.report.rows import grouped, total, where
from agentdebt.core.report.words import Sentence, in_brackets, in_sentence, listed
from agentdebt.core.stats.answer import LESS, MORE, SAME, UNDECIDED
from agentdebt.core.tables.columns import BM25
from agentdebt.core.tables.table import Row
from agentdebt.replay.answers.debt import MAY_DO_LESS, TOO_FEW
from agentdebt.replay.report.answers import BASES
from agentdebt.replay.report.growth_sentence import growth_sentence
from agentdebt.replay.report.results import Results

_CLAIMS = {MORE: "more debt", LESS: "less debt", SAME: "the same"}


def sentences(results: Results) -> list[Sentence]:
    """Return the questions with their answers, that on debt first."""
    leading = _known(map(results.answers.leading, results.models))
    return [
        Sentence("debt", "Do the models add more debt than the human?", _debt(results, leading)),
        Sentence("working", "Do their patches work?", _working(results)),
        Sentence("place", "Do they change the right place?", _place(results)),
        Sentence("growth", "Would it pile up over releases?", growth_sentence(results, leading)),
    ]


def _debt(results: Results, leading: list[Row]) -> str:
    if not leading:
        return "That is not measured, since no analyzer of this study has a primary metric."
    bases, by_verdict = grouped(leading, "basis"), grouped(leading, "verdict")
    among = f", among {BASES[leading[0]['basis']]}" if len(bases) == 1 else ""
    clauses = [_decided(by_verdict[own]) for own in _CLAIMS if own in by_verdict]
    if undecided := by_verdict.get(UNDECIDED):
        clauses.append(_undecided(undecided, alone=not clauses))
    clauses += _in_other_measures(results, leading)
    opening = f"In {in_sentence(leading[0]['label'])}{among}"
    return Markup("{}, {}.").format(opening, Markup("; ").join(clauses))


def _decided(rows: list[Row]) -> str:
    largest = max(rows, key=lambda row: (abs(row["difference"]), row["n"] - row["tied"]))
    claim = f"{_adding(rows)} {_CLAIMS[largest['verdict']]}"
    if all(row["tied"] == row["n"] for row in rows):
        return Markup("<b>{}</b> in every fix compared").format(claim)
    return Markup("<b>{}</b>: {}").format(claim, _size(largest, named=len(rows) > 1))


def _undecided(rows: list[Row], alone: bool) -> str:
    names = f"all {len(rows)} models" if alone and rows[2:] else listed(r["model"] for r in rows)
    claim = Markup("it is <b>undecided for {}</b>").format(names)
    causes, fullest = grouped(rows, "undecided"), max(rows, key=lambda row: row["n"])
    if set(causes) == {TOO_FEW}:
        most = f"at most {fullest['n']:,} each" if rows[1:] else f"{fullest['n']:,}"
        return claim + f", with too few fixes to compare ({most if fullest['n'] else 'none'})"
    if set(causes) == {MAY_DO_LESS}:
        return claim + ", which may only have done less than the human"
    return claim + ": " + _size(fullest, named=len(rows) > 1) if alone else claim


def _in_other_measures(results: Results, leading: list[Row]) -> Iterator[str]:
    """Yield clauses on the models that add more debt, though not on the leading metric."""
    others = (results.answers.of(row["model"]) for row in leading if row["verdict"] != MORE)
    found = [more[0] for own in others if (more := where(own, verdict=MORE))]
    for label, rows in grouped(found, "label").items():
        yield Markup("in {}, {}").format(in_sentence(label), _decided(rows))


def _adding(rows: list[Row]) -> str:
    return f"{listed(row['model'] for row in rows)} add{'' if rows[1:] else 's'}"


def _size(row: Row, named: bool) -> str:
    size = f"{numbers.rough(row['difference'])} per fix{in_brackets(row, numbers.rough)}"
    typical = (
        f"changes it by {numbers.rough(row['typical'], '')}" if row["typical"] else "adds none"
    )
    whose = f" for {row['model']}" if named else ""
    return Markup('<a href="{}">{}</a>{}, where a typical fix {}').format(
        row["link"], size, whose, typical
    )


def _working(results: Results) -> str:
    if rates := _measured(results, "passes"):
        silent = ", as far as the imported results list them" if total(rates, "unlisted") else ""
        return f"The share that passes the tests is {_spread(rates, counted=True)}{silent}."
    if rates := _measured(results, "compiles"):
        return (
            f"No test decides that, but the share that compiles is {_spread(rates, counted=True)}."
        )
    return "That is not known, since none was compiled or tested."


def _place(results: Results) -> str:
    if not (overlaps := _measured(results, "overlap")):
        return "That is not known, since no patch could be compared with the human's methods."
    search = results.answers.measure(BM25, "overlap")
    reference = f", where a plain search has {numbers.percent(search['mean'])}" if search else ""
    return f"The methods that they change overlap the human's by {_spread(overlaps)}{reference}."


def _measured(results: Results, name: str) -> list[Row]:
    return _known(results.answers.measure(model, name) for model in results.models)


def _known(rows: Iterable[Row | None]) -> list[Row]:
    return [row for row in rows if row]


def _spread(rows: Sequence[Row], counted: bool = False) -> str:
    """Describe the highest and the lowest of the models' shares."""

    def share(row: Row) -> str:
        among = f" of {row['n']:,}" if counted else ""
        size = f"{numbers.percent(row['mean'])}{among}{in_brackets(row, numbers.percent)}"
        return f"{size} for {row['model']}"

    best, *others = sorted(rows, key=lambda row: -row["mean"])
    if not others:
        return share(best)
    if others[-1]["mean"] == best["mean"]:
        return f"{share(best)}, and as much for every other model"
    return f"{share(best)}, down to {share(others[-1])}"
