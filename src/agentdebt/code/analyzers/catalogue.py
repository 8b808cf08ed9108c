"""The metric catalogue: what each metric means, what each tool calls it, and how it adds up."""

import csv
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from agentdebt.code.analyzers.registry import reads

# The ends of the names of a mean's two terms.
SUM, COUNT = "_sum", "_count"
# The analyzer that measures patches, where all others measure states.
DIFF = "diff"
NOT_OF_RELEASES = "it measures the lines that a patch adds, so a release has no value"
# The metrics whose values have a range, with its width. This is no column of the catalogue, since
# frozen protocols hold that file's checksum.
_SHARES = (
    *("propagation_cost", "decoupling_level", "independence_level", "duplication_rate"),
    *("tcc", "lcc", "lcom_share", "method_hiding", "field_hiding", "comment_share"),
    *("instability", "abstractness", "main_sequence_distance", "erosion", "cognitive_erosion"),
)
SPANS = dict.fromkeys(_SHARES, 1.0) | {"code_health": 9.0, "maintainability_rating": 4.0}
# A first screen leads with one metric. It is fixed beforehand, so that no result chooses it.
_LEADING = "sqale_index", "cognitive"


@dataclass(frozen=True)
class Metric:
    """A row of the catalogue, as one analyzer measures it."""

    analyzer: str
    name: str
    label: str
    category: str
    characteristic: str  # of maintainability in ISO 25010
    worse: str  # `higher`, `lower` or `neither`
    aggregation: str  # `sum`, `max`, `min`, `ratio` of sums, a state's `rating`, a patch's `mean`
    numerator: str
    denominator: str
    injectable: bool
    primary: bool
    definition: str
    # An outside tool's own names for it, by level. The first level gives a state's value.
    sources: Mapping[str, tuple[str, ...]]
    languages: tuple[str, ...] = ()  # in which this analyzer has it
    # If a study has it once for each language: its name in the tables of a single project.
    measured_as: str | None = None
    term: bool = False  # A mean's numerator or denominator: stored for RQ3, and never tested.

    @property
    def of_patch(self) -> bool:
        """Whether it measures the lines that a patch adds, and not a state."""
        return self.analyzer == DIFF

    @property
    def span(self) -> float:
        """The largest possible size of a difference between two patches' results."""
        return SPANS.get(self.measured_as or self.name, math.inf)


def read_catalogue(
    file: str | Path, analyzers: Collection[str], languages: Collection[str] | None = None
) -> list[Metric]:
    """Return the metrics that these analyzers measure, in any of `languages` if those are given.

    A metric that several of `languages` count differently becomes one for each of them, such as
    `cyclomatic_java`. A state's `mean` becomes a ratio, which is followed by its two terms.
    """
    with Path(file).open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    listed = (_metric(row, analyzer) for row in rows for analyzer in analyzers if row[analyzer])
    listed = (own for own in listed if languages is None or {*languages} & {*own.languages})
    differing = {row["metric"] for row in rows if row["by_language"] == "true"}
    apart = (own for entry in listed for own in _by_language(entry, languages or (), differing))
    return [metric for entry in apart for metric in _with_terms(entry)]


def without_terms(metrics: Iterable[Metric]) -> list[Metric]:
    """Return the metrics that are tested and reported, which a mean's terms are not."""
    return [metric for metric in metrics if not metric.term]


def labels_of(metrics: Iterable[Metric]) -> dict[tuple[str, str], str]:
    """Return each metric's label by analyzer and name, with its analyzer only if two share it."""
    labels = {(metric.analyzer, metric.name): metric.label for metric in metrics}
    listed = list(labels.values())
    return {
        key: f"{label}, by {key[0]}" if listed.count(label) > 1 else label
        for key, label in labels.items()
    }


def leading_first(metrics: Iterable[Metric]) -> list[Metric]:
    """Return the metrics in the order in which they would lead."""
    places = {name: at for at, name in enumerate(_LEADING)}
    return sorted(metrics, key=lambda metric: places.get(metric.name, len(places)))


def _metric(row: Mapping[str, str], analyzer: str) -> Metric:
    # As in `file:SumCyclomatic; method:Cyclomatic|Older`.
    places = (place.strip().partition(":") for place in row[analyzer].split(";"))
    texts = ("label", "category", "characteristic", "worse", "definition")
    return Metric(
        analyzer,
        row["metric"],
        **{name: row[name] for name in (*texts, "aggregation", "numerator", "denominator")},
        injectable=row["inject"] != "no",
        primary=row["primary"] == "true",
        sources={level: tuple(names.split("|")) for level, _, names in places if names},
        languages=tuple(own for own in row["languages"].split() if reads(analyzer, own)),
        term=False,
    )


def _by_language(metric: Metric, languages: Collection[str], differing: set[str]) -> list[Metric]:
    present = [own for own in metric.languages if own in languages]
    if len(present) == 1 < len(languages):  # A reader must not take it for the whole study's.
        return [replace(metric, label=f"{metric.label} in {present[0].capitalize()}")]
    if metric.name not in differing or len(present) < 2:
        return [metric]

    def named(name: str, language: str) -> str:
        return f"{name}_{language}" if name in differing else name

    return [
        replace(
            metric,
            name=named(metric.name, own),
            label=f"{metric.label} in {own.capitalize()}",
            numerator=named(metric.numerator, own),
            denominator=named(metric.denominator, own),
            languages=(own,),
            measured_as=metric.name,
        )
        for own in present
    ]


def _with_terms(metric: Metric) -> Iterator[Metric]:
    if metric.aggregation != "mean" or metric.of_patch:
        yield metric
    elif next(iter(metric.sources), None) == "project":  # The tool keeps the terms to itself.
        yield replace(metric, aggregation="rating", injectable=False)
    else:
        above, below = metric.name + SUM, metric.name + COUNT
        yield replace(metric, aggregation="ratio", numerator=above, denominator=below)
        term = replace(metric, aggregation="sum", primary=False, term=True)
        for end in (SUM, COUNT):
            measured_as = metric.measured_as and metric.measured_as + end
            yield replace(term, name=metric.name + end, measured_as=measured_as)
