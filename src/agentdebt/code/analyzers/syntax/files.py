"""The facts of one file, for both built-in analyzers."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from agentdebt.code.analyzers.facts import Facts, ParsingAnalyzer
from agentdebt.code.analyzers.readers import reading_of
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.outline import Outline


class Syntax(ParsingAnalyzer):
    """Measures the facts from which `syntax` and `architecture` are both folded."""

    name = "syntax"
    batch_bytes = 8_000_000

    def __init__(self, language: Language) -> None:
        super().__init__(language)
        self.settings: Mapping[str, Any] = {"version": reading_of(language).version}

    def read(self, sources: Iterable[bytes]) -> Iterator[tuple[Facts, Outline | str]]:
        return map(FileReader(self.language).read, sources)


class FileReader:
    """Measures files with their language's reader, and survives one that it fails on."""

    def __init__(self, language: Language) -> None:
        self._language, self._reader = language, reading_of(language).reader()

    def facts(self, source: bytes) -> Facts:
        """Return the file's facts, or the reason that it has none."""
        return self.read(source)[0]

    def read(self, source: bytes) -> tuple[Facts, Outline | str]:
        """Return the file's facts and its outline. Either may be the reason that it has none."""
        try:
            if found := self._reader.read(source):
                return found
        except MemoryError:  # It is the machine's, and must not be cached as the file's.
            raise
        except Exception as error:  # One strange file must not stop a study.
            # The reader may have noted the file as read, without all that it would keep of it.
            self._reader = reading_of(self._language).reader()
            outline = self._language.outliner()(source) or self._language.why_unread(source)
            return f"the built-in analyzer failed: {type(error).__name__}", outline
        reason = self._language.why_unread(source)
        return reason, reason
