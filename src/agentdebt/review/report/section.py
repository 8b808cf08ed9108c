"""The report's section on Review, and its files for a paper."""

from collections.abc import Iterator
from pathlib import Path

from agentdebt.core.report import numbers
from agentdebt.core.report.macros import Entry
from agentdebt.core.report.rows import where
from agentdebt.core.report.section import Exhibits, write_section
from agentdebt.review.report.figures import drawings
from agentdebt.review.report.listings import review_listings, score
from agentdebt.review.report.results import ReviewResults
from agentdebt.review.tables import ALL


def write_review_section(results: ReviewResults, section: Path, top: Path) -> None:
    exhibits = Exhibits(review_listings(results), drawings(results), _entries(results))
    write_section(
        results, exhibits, "agentdebt.review.report", "review.html", section, top, score=score
    )


def _entries(results: ReviewResults) -> Iterator[Entry]:
    for row in where(results.classifiers, missing=None):
        key = row["split"], str(row["categories"]), row["input"], row["method"]
        yield ("classifier", *key), {name: score(row[name]) for name in ("accuracy", "macro_f1")}
    for row in where(results.quality, category=ALL):
        values = {name: score(row[name]) for name in ("bleu4", "rouge_l", "cosine")}
        yield (
            ("quality", row["model"], str(row["k"])),
            values | {"judge": numbers.number(row["judge"])},
        )
    for row in results.routing:
        values = {name: score(row[name]) for name in ("mean", "gain")}
        values["interval"] = numbers.interval(row["gain_low"], row["gain_high"], score)
        yield ("routing", row["metric"], row["weighting"], row["policy"]), values
