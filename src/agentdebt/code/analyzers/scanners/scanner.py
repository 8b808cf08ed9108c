"""What a whole-repository tool must offer, and how its names become the catalogue's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from agentdebt.code.analyzers.catalogue import COUNT, Metric
from agentdebt.code.analyzers.report import Reading, Report, Values
from agentdebt.code.analyzers.totals import combine
from agentdebt.code.sources import Source


class StateFiles(NamedTuple):
    """The source files of one scope of a base, a patched base or a release."""

    project: str
    # `(issue,)` for a base, `(issue, model)` after a patch, `(tag,)` for a release.
    name: tuple[str, ...]
    is_release: bool
    scope: str
    tree: str  # the id of the git tree that holds just these files
    files: frozenset[Source]  # all parsable
    content: Callable[[str], bytes]  # by blob id


class ScanError(Exception):
    """The tool failed on this state, which then has no values.

    A fault that would hit any state, such as a missing licence, is a `UserError` instead.
    """


class Scanner(Protocol):
    """A tool that the workflow runs. Making one must be cheap, and start nothing.

    One that the registry names is made from its section of the study file, as plain values, and
    also has `versions`: what the protocol records of it, by names that start with its own.
    """

    @property
    def settings(self) -> Mapping[str, Any]:
        """All that its output depends on besides the sources, as JSON, with its version."""

    def prepare(self) -> None:
        """Install it, or find it, once before the scans."""

    def scan(self, sources: Path, output: Path, seconds: float) -> None:
        """Leave the tool's own files in the empty folder `output`, with no path of this machine.

        `sources` is a private copy, and the folder that holds it is for scratch files.
        """

    def read(self, output: Path) -> Report:
        """Read what `scan` left, keeping the tool's own names for the metrics.

        Each file that it analysed in full must have a reading with its path, if only an empty one.
        Any other file that declares a class counts as skipped.
        """


def state_values(readings: Sequence[Reading], metrics: Sequence[Metric]) -> dict[str, float]:
    """Add up readings in the tool's own names to a state's metrics.

    Each metric comes from the readings of the first level that the catalogue lists for it.
    """
    first = {m.name: next(iter(m.sources), None) for m in metrics}
    at = {level: [m for m in metrics if first[m.name] == level] for level in first.values()}
    parts = (dict(_translated(reading, at.get(reading.level, []))) for reading in readings)
    return combine(parts, metrics)


def in_canonical_names(reading: Reading, metrics: Sequence[Metric]) -> Reading:
    """Return the reading with the catalogue's names in place of the tool's."""
    values: Values = dict(_translated(reading, metrics))
    return reading._replace(values=values)


def _translated(reading: Reading, metrics: Sequence[Metric]) -> Iterator[tuple[str, float]]:
    for metric in metrics:
        names = [name for name in metric.sources.get(reading.level, ()) if name in reading.values]
        if names and metric.aggregation != "ratio":
            counts = metric.term and metric.name.endswith(COUNT)
            yield metric.name, 1 if counts else reading.values[names[0]]
