"""The folder in which an archive's study is run again."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from agentdebt.archive import container, layout
from agentdebt.archive.analyzers import taken_analyzers
from agentdebt.archive.compare import FileComparison, compare
from agentdebt.archive.edition import Dictionary, Manifest, catalogue_then
from agentdebt.archive.study_files import WITHHELD, as_yaml, read_archived, replica
from agentdebt.replay.attempts.registry import PINNED_AGENTS
from agentdebt.replay.tables.stages import RELEASES
from agentdebt.study.protocol.versions import versions
from agentdebt.study.schema import Study
from agentdebt.study.tables import TableFile, table_files

# Python imports from the current folder. The hyphen keeps it from importing the archive's code.
UNPACKED = Path("from-archive")

_SEAL = "from-archive.sha256"
_EXPLANATION = "This file stands for the clones, exports and tools that a replication lacks.\n"


class ReplicatedTable(NamedTuple):
    """How one table's recomputed files compare with the archived ones."""

    table: str
    outcomes: dict[str, FileComparison]  # by file; of those that were recomputed
    given: int  # files that were taken from the archive
    is_later: bool = False  # whether the archive's agentdebt had no such table

    @property
    def differences(self) -> dict[str, str]:
        return {file: o.difference for file, o in self.outcomes.items() if o.difference}


class Replica:
    """A folder that holds an unpacked archive, and the results recomputed from it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._unpacked = folder, folder / UNPACKED
        self.study_file = folder / layout.STUDY

    def holds(self, seal: str) -> bool:
        """Say whether the folder was set up from the archive with this seal."""
        return (self.folder / _SEAL).is_file() and (self.folder / _SEAL).read_text() == seal

    def set_up(self, archive: Path, seal: str) -> None:
        """Unpack a verified archive into the folder, and write the study file that reruns it."""
        Manifest.read(archive, container.read(archive, layout.MANIFEST))
        self.folder.mkdir(parents=True, exist_ok=True)
        container.unpack(archive, self._unpacked)
        (self.folder / layout.CATALOGUE).write_text(catalogue_then(self._unpacked), "utf-8")
        (self.folder / WITHHELD).write_text(_EXPLANATION)
        self.study_file.write_text(as_yaml(replica(self._archived, UNPACKED)), encoding="utf-8")
        (self.folder / _SEAL).write_text(seal)

    def remarks(self) -> Iterator[str]:
        """Yield sentences on what is not recomputed, and on tools whose version has changed."""
        for name, reason in self._taken.items():
            yield f"The values of {name} come from the archive: {reason}."
        for name in (name for name in self._archived.squad.tables if name not in self._taken):
            yield f"The values of {name} at releases come from the archive: they are SQuaD's."
        if self._archived.projects and self._archived.verify:
            yield "The verdicts come from the archive: no patch is compiled or tested again."
        if self._archived.field:
            yield "Each pull request's measures come from the archive, which has no histories."
        then = self._manifest.tools
        run = [name for name in self._archived.analyzers if name not in self._taken]
        replicated = self._archived.model_copy(update={"analyzers": run, "verify": False})
        for name, now in versions(replicated).items():
            if name not in PINNED_AGENTS and then.get(name, now) != now:
                yield f"The archive was made with {name} {then[name]!a}; this is {now!a}."

    def verdicts(self) -> Iterator[ReplicatedTable]:
        """Compare each recomputed table with the archive's, over all of its files."""
        by_table = defaultdict(list)
        for result in table_files(self._archived):
            by_table[result.table.path].append(result)
        dictionary = Dictionary(self._unpacked)
        for table, results in by_table.items():
            if all(map(dictionary.predates, results)):
                yield ReplicatedTable(table, {}, 0, is_later=True)
                continue
            later = dictionary.later_columns(results[0].table), dictionary.is_later_row
            outcomes = {
                r.path: compare(r.table, self._unpacked / r.path, self.folder / r.path, *later)
                for r in results
                if not self._is_copied(r)
            }
            yield ReplicatedTable(table, outcomes, len(results) - len(outcomes))
        # Report unknown files, or an archive could hold a table that nothing checks, and pass.
        known = {result.path for results in by_table.values() for result in results}
        for file in sorted(filter(Path.is_file, (self._unpacked / "results").rglob("*"))):
            if (name := file.relative_to(self._unpacked).as_posix()) not in known:
                stray = FileComparison("this agentdebt writes no such table for the study")
                yield ReplicatedTable(name.removeprefix("results/"), {name: stray}, 0)

    def explanation(self, archive: Path, verdicts: Sequence[ReplicatedTable]) -> Iterator[str]:
        """Yield lines on the faults that were corrected since the archive was made."""
        lacks = self._manifest.lacks
        given = [own.table for own in verdicts if own.given and not own.outcomes]
        if unchecked := [own for own in lacks if own.begins_in(given)]:
            yield "The given tables may have these faults, which only a new run would correct:"
            yield from (f"- {correction.fault}." for correction in unchecked)
        if not (differing := [own.table for own in verdicts if own.differences]):
            return
        if causes := [own for own in lacks if own.explains(differing)]:
            yield "These faults were corrected since, and can change the archive's numbers:"
            yield from (f"- {correction.fault}." for correction in causes)
            explained = {table for own in causes for table in own.explains(differing)}
            if rest := [table for table in differing if table not in explained]:
                yield f"None of them explains the difference in {', '.join(rest)}."
        elif lacks:
            yield "No fault that was corrected since explains the differences."
        yield from self.how_to_install(archive)

    def how_to_install(self, archive: Path) -> Iterator[str]:
        """Yield instructions to install the agentdebt that made the archive, if it is another."""
        if self._manifest.tools.get("agentdebt") == versions(self._archived)["agentdebt"]:
            return
        source, output = self._unpacked.absolute() / "workflow", self.folder / "as-archived"
        install: tuple[object, ...] = "install", "-r", source / "requirements.lock", source
        if self._archived.review:  # Only the other lock file pins its extra.
            install = "install", "-c", source / "requirements-dev.lock", f"{source}[review]"
        replicate = "replicate", archive, "--output", output
        yield "If you trust the archive's code, install the archived version and replicate with it:"
        # Not in this folder, whose path may have a space: Snakemake does not quote its Python's.
        yield '  archived="$(mktemp -d)" && python3 -m venv "$archived"'
        yield f'  "$archived/bin/pip" {shlex.join(map(str, install))}'
        yield f'  "$archived/bin/agentdebt" {shlex.join(map(str, replicate))}'

    def _is_copied(self, result: TableFile) -> bool:
        squad = result.table is RELEASES and result.names["analyzer"] in self._archived.squad.tables
        return squad or layout.is_given(result, self._archived, self._taken)

    @cached_property
    def _archived(self) -> Study:
        return read_archived(self._unpacked)

    @cached_property
    def _taken(self) -> dict[str, str]:
        return taken_analyzers(self._archived, self._unpacked)

    @cached_property
    def _manifest(self) -> Manifest:
        file = self._unpacked / layout.MANIFEST
        return Manifest.read(file, file.read_bytes())
