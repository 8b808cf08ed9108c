"""Facts about single files, measured once and kept by blob id."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote, unquote
from weakref import WeakValueDictionary
from zipfile import ZipFile

from agentdebt.code.analyzers import archives
from agentdebt.code.analyzers.workers import in_parallel
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.outline import Outline
from agentdebt.code.sources import Source
from agentdebt.core.git.limits import LARGEST_SOURCE, TOO_LARGE
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.progress import doing
from agentdebt.core.runtime.stamps import value_hash

# What was measured, or the reason that nothing could be.
Facts = dict[str, Any] | str
Measured = Mapping[str, Facts]

_OPEN_ARCHIVES = 64
_RECENT_FACTS = 450
_RECENT_PARTS = 1500


class Setback(str):
    """A reason for missing facts that another try may not meet, and so is never cached."""


def placed(file: Source) -> str:
    """Return what stands in for a file's blob id if its facts also depend on its path."""
    return f"{file.blob}:{quote(file.path, errors='surrogateescape')}"


def path_of(key: str) -> str:
    """Return the path in a key that `placed` made."""
    return unquote(key.partition(":")[2], errors="surrogateescape")


class Analyzer(Protocol):
    """The part of a per-file analyzer that measures single files."""

    name: str
    language: Language
    # Everything besides a file's bytes that its facts depend on, the code's version included.
    settings: Mapping[str, Any]
    # A batch must be worth starting the tool, fit in memory, and be no great loss if interrupted.
    batch_bytes: int

    def measure(self, sources: Mapping[str, bytes]) -> Measured | Iterator[Measured]:
        """Return the facts of each file, given its content. Both are keyed by blob id.

        A slow tool may yield them in parts, each of which is then cached at once.
        """


class FactStore(Mapping[str, Facts]):
    """Facts by blob id, which stay on disk until they are asked for.

    `failures` has the reason for each file that could not be measured.
    """

    def __init__(
        self, holders: dict[str, Path], failures: dict[str, str], repository: Path
    ) -> None:
        self._holders, self.failures, self._repository = holders, failures, repository
        self._open = lru_cache(_OPEN_ARCHIVES)(ZipFile)
        self._read = lru_cache(_RECENT_FACTS)(self._decode)
        self._part = lru_cache(_RECENT_PARTS)(self._held_part)
        self._held: WeakValueDictionary[Any, Any] = WeakValueDictionary()

    def __getitem__(self, blob: str) -> Any:
        return self._read(blob)

    def failure(self, file: Source) -> str | None:
        """Return why a file could not be measured, if it could not."""
        if not self.failures:
            return None
        return self.failures.get(file.blob) or self.failures.get(placed(file))

    def part(self, blob: str, take: Callable[[Any], Any]) -> Any:
        """Return what `take` makes of a file's facts: one object, for as long as any state has it.

        So the scopes and the analyzers share the work on a file, and the memory.
        """
        return self._part(blob, take)

    def _held_part(self, blob: str, take: Callable[[Any], Any]) -> Any:
        if (part := self._held.get((blob, take))) is None:
            part = self._held[blob, take] = take(self[blob])
        return part

    def __iter__(self) -> Iterator[str]:
        return iter(self._holders)

    def __len__(self) -> int:
        return len(self._holders)

    def __reduce__(self) -> tuple[Any, ...]:
        return FactStore, (self._holders, self.failures, self._repository)

    def source(self, blob: str) -> bytes:
        """Return a file's content, for what is too dear to find out about every file."""
        return Store(self._repository).git("cat-file", "blob", blob)

    def delete_others(self, before: float) -> None:
        """Delete this analyzer's other archives, unless they have been used since a time."""
        used = set(self._holders.values())
        for archive in {other for folder in {u.parent for u in used} for other in folder.iterdir()}:
            with suppress(FileNotFoundError):  # Another process may be at it too.
                if archive not in used and archive.stat().st_mtime < before:
                    archive.unlink()

    def _decode(self, blob: str) -> Any:
        return archives.decoded(self._open(self._holders[blob]).read(blob))


class ParsingAnalyzer(ABC):
    """An analyzer that parses each file itself, and so can hand the outline on to others."""

    def __init__(self, language: Language) -> None:
        self.language = language

    def measure(self, sources: Mapping[str, bytes]) -> dict[str, Facts]:
        read = self.read(sources.values())
        return {blob: facts for blob, (facts, _) in zip(sources, read, strict=True)}

    @abstractmethod
    def read(self, sources: Iterable[bytes]) -> Iterator[tuple[Facts, Outline | str]]:
        """Yield each file's facts with its outline, or with the reason that it has none."""


class OutlineAnalyzer(ParsingAnalyzer):
    """An analyzer that reads nothing but a file's outline, and so serves every language."""

    name: str
    settings: Mapping[str, Any]
    batch_bytes = 24_000_000

    def read(self, sources: Iterable[bytes]) -> Iterator[tuple[Facts, Outline | str]]:
        outliner = self.language.outliner()
        for source in sources:
            outline = outliner(source) or self.language.why_unread(source)
            yield self.facts_or_reason(outline), outline

    def facts_or_reason(self, outline: Outline | str) -> Facts:
        return outline if isinstance(outline, str) else self.facts(outline)

    @abstractmethod
    def facts(self, outline: Outline) -> Facts:
        """Return the facts of a file that could be read."""


def facts_of(
    blobs: Iterable[str],
    analyzer: Analyzer,
    store: Store,
    cache: Path,
    processes: int = 1,
    beside: Sequence[OutlineAnalyzer] = (),
) -> FactStore:
    """Return the facts of these blobs, after measuring those that the cache lacks.

    They are measured in the order given, and it is faster to keep a file's versions together. The
    cache is a folder of files that never change, so jobs can share it without a lock. A key from
    `placed` may stand for a blob.

    If the analyzer parses the files, those `beside` it fill their own caches from its outlines.
    """
    folder = _folder(analyzer, cache)
    wanted = dict.fromkeys(blobs)
    holders: dict[str, Path] = {}
    failures: dict[str, str] = {}

    def take_in(archive: Path, held: Mapping[str, str | None]) -> None:
        holders.update(dict.fromkeys(held, archive))
        failures.update({blob: reason for blob, reason in held.items() if reason})

    for archive in folder.glob("*.zip"):
        # An unreadable archive's files are measured again. It is kept, since the fault may pass.
        with suppress(*archives.DAMAGE):
            take_in(archive, held := archives.contents(archive, wanted))
            if held:
                os.utime(archive)  # Or another process's `delete_others` could take it away.
    lacking = [key for key in wanted if key not in holders]
    sizes = store.sizes(map(_blob, lacking))
    batches = _batches({key: sizes[_blob(key)] for key in lacking}, analyzer.batch_bytes)
    calls = [(analyzer, beside, cache.absolute(), store.path, batch) for batch in batches]
    with doing(f"measuring {len(lacking):,} versions of files"):
        for archive, held in chain.from_iterable(in_parallel(_measure, calls, processes)):
            take_in(archive, held)
    return FactStore(holders, failures, store.path)


def _blob(key: str) -> str:
    return key.partition(":")[0]


def _folder(analyzer: Analyzer, cache: Path) -> Path:
    identity = value_hash([analyzer.settings, *analyzer.language.version])
    folder = cache.absolute() / f"{analyzer.name}-{identity[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _batches(sizes: Mapping[str, int], limit: int) -> Iterator[dict[str, int]]:
    batch: dict[str, int] = {}
    held = 0
    for blob, size in sizes.items():
        batch[blob] = size
        held += size
        if held >= limit:
            yield batch
            batch, held = {}, 0
    if batch:
        yield batch


def _measure(
    analyzer: Analyzer,
    beside: Sequence[OutlineAnalyzer],
    cache: Path,
    repository: Path,
    sizes: Mapping[str, int],
) -> list[tuple[Path, dict[str, str | None]]]:
    """Write the analyzers' facts of a batch into their folders.

    Return the first analyzer's archives, each with its contents.
    """
    with Store(repository) as store:
        sources = {b: store.read(_blob(b)) for b, size in sizes.items() if size <= LARGEST_SOURCE}
    entries = dict.fromkeys((b for b in sizes if b not in sources), archives.as_json(TOO_LARGE))
    folder = _folder(analyzer, cache)
    if beside and isinstance(analyzer, ParsingAnalyzer):
        others = {other: entries.copy() for other in beside}
        for blob, (facts, outline) in zip(sources, analyzer.read(sources.values()), strict=True):
            entries[blob] = archives.as_binary(facts)
            for other, own in others.items():
                own[blob] = archives.as_binary(other.facts_or_reason(outline))
        for other, own in others.items():
            archives.write(own, _folder(other, cache))
        return [_keep(entries, [], folder)]
    entry = archives.as_binary if isinstance(analyzer, ParsingAnalyzer) else archives.as_json
    measured, kept = analyzer.measure(sources), []
    for part in [measured] if isinstance(measured, Mapping) else measured:
        entries |= {blob: entry(facts) for blob, facts in part.items()}
        setbacks = [blob for blob, facts in part.items() if isinstance(facts, Setback)]
        kept.append(_keep(entries, setbacks, folder))
        entries = {}
    return kept


def _keep(
    entries: dict[str, bytes], setbacks: Iterable[str], folder: Path
) -> tuple[Path, dict[str, str | None]]:
    held = {blob: archives.failure(own) for blob, own in entries.items()}
    for blob in setbacks:
        del entries[blob]
    return archives.write(entries, folder), held
