"""Gathering a finished study into its archive, one member at a time."""

import platform
import tempfile
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from agentdebt.archive import container, layout, source
from agentdebt.archive.analyzers import archived_files
from agentdebt.archive.attempts import write_attempts
from agentdebt.archive.corrections import CORRECTIONS
from agentdebt.archive.history import write_history
from agentdebt.archive.metadata import as_json, describe
from agentdebt.archive.objects import Needs, needed_objects, write_pack
from agentdebt.archive.privacy import Privacy
from agentdebt.archive.sheets import published_sheets
from agentdebt.archive.study_files import as_yaml, published
from agentdebt.archive.tables import VERBATIM, published_table
from agentdebt.archive.task_texts import TaskTexts
from agentdebt.code.analyzers.glossary import glossary
from agentdebt.code.analyzers.registry import ANALYZERS
from agentdebt.code.languages.choice import language_in
from agentdebt.core.git.clone import require_recent_git
from agentdebt.core.git.command import readable
from agentdebt.core.git.store import Store
from agentdebt.core.ledger.attempts import AttemptLedger
from agentdebt.core.ledger.snapshots import latest_snapshot
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.tables.protocol import PROTOCOL
from agentdebt.core.tables.table import Row, Table
from agentdebt.field.tables import REPOSITORIES
from agentdebt.replay.chains.steps import read_steps
from agentdebt.replay.issues.config import Jira
from agentdebt.replay.issues.jira_tracker import JiraTracker
from agentdebt.replay.patches.recorded import by_issue
from agentdebt.replay.tables import chains, stages
from agentdebt.replay.tables.findings import PROJECTS
from agentdebt.replay.tasks.releases import traced_releases
from agentdebt.replay.tasks.tasks import eligible
from agentdebt.review.tables import CORPUS
from agentdebt.study.dictionary import dictionary
from agentdebt.study.load import load_prompt
from agentdebt.study.protocol.frozen import frozen_file
from agentdebt.study.schema import Study
from agentdebt.study.tables import TableFile, table_files

Members = Iterator[tuple[str, Path]]


def package(study: Study, study_file: Path, archive: Path) -> None:
    """Write the archive from ./results and the ledger."""
    _require_security_levels(study)
    with tempfile.TemporaryDirectory(prefix="agentdebt-") as scratch:
        packer = _Packer(study, study_file, Path(scratch, "member"))
        container.write(packer.members(), archive)


def _require_security_levels(study: Study) -> None:
    for name, project in study.projects.items():
        if isinstance(jira := project.issues, Jira):
            tracker = JiraTracker(jira, latest_snapshot(study.ledger, jira.source))
            if tracker.may_hide_restricted():
                raise UserError(
                    f"{name}: its issues were fetched with a token and without their security "
                    "levels, so the archive might publish a restricted one; run `agentdebt refresh "
                    f"STUDY {name}`, and package again"
                )


class _Packer:
    """Yields the archive's members, and checks each for what must not be published.

    A member that is not yet a file is written to `scratch`, over the one before it.
    """

    def __init__(self, study: Study, study_file: Path, scratch: Path) -> None:
        self._study, self._frozen, self._scratch = study, frozen_file(study_file), scratch
        self._privacy = Privacy(study, study_file)
        self._tasks = {project: TaskTexts(project) for project in study.projects}

    def members(self) -> Members:
        names: list[str] = []
        parts = [self._settings(), self._tables(), *map(self._project, self._study.projects)]
        for part in (*parts, self._workflow(), self._metadata(names)):
            for name, file in part:
                self._privacy.check_file(name, file)
                names.append(name)
                yield name, file
        self._privacy.refuse_secrets()
        self._privacy.warn_of_paths()

    def _settings(self) -> Members:
        study = self._study
        tools = {row["item"]: row["value"] for row in _rows(PROTOCOL) if row["part"] == "tools"}
        tools |= {"python": platform.python_version(), "pyarrow": version("pyarrow")}
        tools |= {"git": require_recent_git().removeprefix("git version ")}
        manifest = {"format": layout.FORMAT, "tools": {n: v for n, v in tools.items() if v}}
        manifest["corrections"] = [correction.name for correction in CORRECTIONS]
        yield self._text(layout.MANIFEST, as_json(manifest))
        projects = _rows(PROJECTS) if study.projects else []
        languages = {row["project"]: row["language"] for row in projects}
        yield self._text(layout.STUDY, as_yaml(published(study, languages)))
        if self._frozen.exists():
            yield layout.FROZEN, self._frozen
        if study.live:
            yield self._text(layout.PROMPT, as_yaml(load_prompt(study).model_dump()))
        for section in map(study.keys_of, study.run_analyzers):
            for key, place in archived_files(section).items():
                yield str(place), section.files[key]
        for rater in published_sheets(study, self._scratch):
            yield f"{layout.LABELS}/{rater}.csv", self._scratch

    def _tables(self) -> Members:
        for result in table_files(self._study):
            table = result.table
            file = published_table(result, self._study, self._tasks, self._scratch)
            if column := VERBATIM.get(table.path):
                name = next(iter(table.key))
                for row in table.stream(file, [name, column]):
                    self._privacy.check_verbatim(f"{result.path} at {row[name]}", row[column] or "")
            yield result.path, file

    def _project(self, project: str) -> Members:
        needs, pack = self._needs(project), layout.PACK.format(project=project)
        with Store(f"results/projects/{project}/store.git") as store:
            write_history(store, needs.commits, needs.ancestors, self._scratch)
            yield layout.HISTORY.format(project=project), self._scratch
            trees, blobs = needed_objects(store, needs)
            self._privacy.check(pack, self._checked_files(project, store, blobs))
            write_pack(store, trees | blobs, self._scratch)
            yield pack, self._scratch
        for model in self._study.live:
            keys = _keys(stages.PATCHES, project, model)
            yield self._attempts(layout.ATTEMPTS, project, model, keys)
            if model in self._study.chained:
                # A step that starts from its task's base has the independent attempt.
                own = dict(_keys(chains.CHAINED_PATCHES, project, model).items() - keys.items())
                yield self._attempts(layout.CHAINED_ATTEMPTS, project, model, own)

    def _attempts(
        self, place: str, project: str, model: str, keys: Mapping[str, str]
    ) -> tuple[str, Path]:
        ledger, edited = AttemptLedger(self._study.ledger), self._tasks[project].edited_out
        member = place.format(project=project, model=model)
        write_attempts(ledger, keys, edited, self._privacy, member, self._scratch)
        return member, self._scratch

    def _checked_files(
        self, project: str, store: Store, paths: Mapping[bytes, bytes]
    ) -> Iterator[bytes]:
        privacy, suffixes = self._privacy, language_in(store).suffixes
        for blob, path in paths.items():
            content, name = store.read(blob.decode()), readable(path).strip('"')
            check = privacy.check_source if name.endswith(suffixes) else privacy.check_verbatim
            check(f"{project}'s {name}", content.decode(errors="replace"))
            yield content

    def _needs(self, project: str) -> Needs:
        study, issues = self._study, _rows(stages.TASKS, project=project)
        patches = (_rows(stages.PATCHES, project=project, model=m) for m in study.authors[1:])
        chained = (_rows(chains.CHAINED_PATCHES, project=project, model=m) for m in study.chained)
        recorded = (TableFile(stages.PREDICTIONS, {"model": m}).path for m in study.recorded)
        ledger = AttemptLedger(study.ledger)
        return Needs(
            tasks=eligible(issues),
            releases=traced_releases(issues, _rows(stages.TAGS, project=project), study.evolution),
            # As the agent left it, an attempt may change files that its patch's tree has mended.
            patched=(
                row | {"tree": ledger.summary(row["key"])["tree"]} if row["key"] else row
                for rows in chain(patches, chained)
                for row in rows
            ),
            predictions=(by_issue(stages.PREDICTIONS.stream(file), project) for file in recorded),
            ancestors=any(ANALYZERS[name].reads_history for name in study.analyzers),
            steps=read_steps(chains.STEPS.file.format(project=project)) if study.carries else [],
            roles=study.projects[project].roles,
        )

    def _workflow(self) -> Members:
        yield from ((f"workflow/{name}", file) for name, file in source.source_files().items())
        yield from (self._text(f"workflow/{name}", source.LEFT_OUT) for name in source.LOCAL)
        yield self._text(layout.DICTIONARY, f"{dictionary()}\n")
        yield self._text(layout.METRICS, f"{glossary(WORKFLOW / 'resources/metrics.csv')}\n")

    def _metadata(self, others: list[str]) -> Members:
        labelled = PROJECTS, REPOSITORIES, CORPUS
        tables = (result.table for result in table_files(self._study) if result.table in labelled)
        synthetic = any(row["synthetic"] for table in tables for row in _rows(table))
        for name, content in describe(self._study, others, synthetic).items():
            yield self._text(name, content)

    def _text(self, name: str, content: str) -> tuple[str, Path]:
        self._scratch.write_text(content, encoding="utf-8")
        return name, self._scratch


def _keys(patches: Table, project: str, model: str) -> dict[str, str]:
    """Return by issue the keys of the very attempts that a table is about, and not the plan's."""
    rows = _rows(patches, project=project, model=model)
    return {row["issue"]: row["key"] for row in rows if row["key"]}


def _rows(table: Table, **names: str) -> list[Row]:
    return table.rows(TableFile(table, names).path)
