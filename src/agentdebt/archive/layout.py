"""Where things lie in an archive, and which of a study's tables a replication takes as given."""

from collections.abc import Collection, Iterator
from itertools import product
from typing import NamedTuple

from agentdebt.core.tables.protocol import PROTOCOL
from agentdebt.core.tables.table import Table
from agentdebt.field import tables as field
from agentdebt.field.pairs import tables as pairs
from agentdebt.replay.tables import audit, findings, stages
from agentdebt.review import tables as review
from agentdebt.study.dictionary import all_tables
from agentdebt.study.schema import Study

# Raise it when an earlier agentdebt could misread an archive.
FORMAT = 1

MANIFEST = "manifest.json"
DICTIONARY = "DICTIONARY.md"
ZENODO = ".zenodo.json"
STUDY = "study.yaml"
FROZEN = "study.frozen.json"
PROMPT = "inputs/prompt.yaml"
RULESET = "inputs/pmd.xml"
LABELS = "inputs/labels"
PACK = "git/{project}.pack"
HISTORY = "git/{project}.csv"
ATTEMPTS = "attempts/{project}/{model}.zip"

# What comes from trackers, whole clones and users' files: in Replay, all before the patches.
SOURCES = (
    *(stages.REPORTED, stages.ISSUES, stages.LINKS, stages.SET_ASIDE, stages.COMMITS, stages.TAGS),
    *(stages.POPULATION, stages.STRATA, stages.PREDICTIONS, stages.TEST_RESULTS, PROTOCOL),
    *(field.MEASURED_PART, field.SIGHTINGS_PART, field.REPOSITORIES_PART),
    *(pairs.RULED_PART, pairs.VERDICTS, pairs.PAIR_LABELS),
    # And all that rests on embeddings, whose last digits depend on the processor.
    *(review.CORPUS, review.INTAKE, review.COMMENTS, review.FOLDS, review.CASES, review.PARTS),
    *(review.LEAKS, review.ANSWERS, review.JUDGED, review.RATINGS),
)


class Result(NamedTuple):
    """One file of a table."""

    table: Table
    names: dict[str, str]

    @property
    def path(self) -> str:
        """The same in an archive and in the folder of a run."""
        return f"results/{self.table.path.format(**self.names)}"

    def is_given(self, study: Study, taken: Collection[str]) -> bool:
        """`taken` has the analyzers that are not run again."""
        unsampled = self.table is stages.TASKS and not study.sample
        return unsampled or self.table in SOURCES or self.names.get("analyzer") in taken


def results_of(study: Study) -> Iterator[Result]:
    """Every table that a run of the study writes."""
    unwritten = {table.path for table in _unwritten(study)}
    models = {stages.PREDICTIONS.path: study.recorded, stages.TEST_RESULTS.path: study.tested}
    for table in (table for table in all_tables() if table.path not in unwritten):
        values: dict[str, Collection[str]] = {
            "project": study.projects,
            "analyzer": study.analyzers,
            "model": models.get(table.path, study.authors),
            "part": study.field.parts if study.field else (),
        }
        if study.review and table.path.startswith("review/"):
            ks = list(map(str, study.review.ks))
            values |= {"model": study.review.models, "k": ks, "split": review.SPLITS}
        wildcards = [name for name in values if f"{{{name}}}" in table.path]
        for chosen in product(*(values[name] for name in wildcards)):
            yield Result(table, dict(zip(wildcards, chosen, strict=True)))


def _unwritten(study: Study) -> Iterator[Table]:
    yield stages.STATES
    sections = {"field": study.field, "review": study.review}
    for table in all_tables():
        if table is not PROTOCOL and not sections.get(table.path.partition("/")[0], study.projects):
            yield table
    if study.review and not study.review.models:
        yield from review.EVALUATION
    if study.review and not study.review.judge:
        yield review.JUDGED
    if study.review and not study.review.calibration:
        yield review.RATINGS
    if study.field and not study.field.judge:
        yield pairs.VERDICTS
    if study.field and not study.field.calibration:
        yield pairs.PAIR_LABELS
    if not study.sample:
        yield from (stages.POPULATION, stages.STRATA, findings.SAMPLE, findings.SAMPLE_WEIGHTS)
    if not study.repeats:
        yield findings.STABILITY
    if not study.audit:
        yield from (table for table in vars(audit).values() if isinstance(table, Table))
