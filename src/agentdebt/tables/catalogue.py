"""The metric catalogue: what each metric means, and how it adds up."""

import csv
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Metric:
    analyzer: str
    name: str
    label: str
    aggregation: str  # `sum` or `max` over files, or a `ratio` of two sums
    numerator: str
    denominator: str
    worse: str  # `higher`, or `neither`
    headline: bool
    definition: str


def read_catalogue(file: str | Path, analyzers: Collection[str]) -> list[Metric]:
    with Path(file).open(encoding="utf-8", newline="") as stream:
        rows = [row for row in csv.DictReader(stream) if row["analyzer"] in analyzers]
    return [
        Metric(name=row.pop("metric"), headline=row.pop("headline") == "true", **row)
        for row in rows
    ]
