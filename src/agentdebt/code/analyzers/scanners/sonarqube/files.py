"""SonarQube's facts about single files. One scan analyses many versions of many files."""

from collections import Counter
from collections.abc import Iterator, Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.facts import Facts, Setback, path_of
from agentdebt.code.analyzers.report import Report
from agentdebt.code.analyzers.scanners.loading import require_as_noted
from agentdebt.code.analyzers.scanners.process import TIMEOUT
from agentdebt.code.analyzers.scanners.runner import ScanRunner
from agentdebt.code.analyzers.scanners.scan_states import SKIPPED
from agentdebt.code.analyzers.scanners.scanner import ScanError
from agentdebt.code.analyzers.scanners.sonarqube import results
from agentdebt.code.analyzers.scanners.sonarqube.duplicates import blocks_of
from agentdebt.code.analyzers.scanners.sonarqube.scanner import SonarQube
from agentdebt.code.analyzers.violations import Spans, Violation, located, spans_of
from agentdebt.code.languages.java.language import JAVA
from agentdebt.code.languages.language import Language
from agentdebt.core.runtime.processes import end_tidily


class SonarQubeFiles:
    """Scans batches of files, each of which sees no other."""

    name = "sonarqube"
    language: Language = JAVA
    batch_bytes = 120_000_000

    def __init__(self, noted: str, threads: int = 1, **section: Any) -> None:
        self._scanner = SonarQube(section)
        self._runner = ScanRunner(self.name, self._scanner, section["minutes"])
        require_as_noted(self.name, self._scanner.settings, Path(noted))
        self.settings: Mapping[str, Any] = {"version": 1, "scanner": self._scanner.settings}

    def measure(self, sources: Mapping[str, bytes]) -> Iterator[dict[str, Facts]]:
        end_tidily()  # so that no project is left on a user's server
        outliner = self.language.outliner()
        facts: dict[str, Facts] = {}
        readable = {}
        for key, source in sources.items():
            if outline := outliner(source):
                readable[key] = outline.package, spans_of(outline)
            else:
                facts[key] = self.language.why_unread(source)
        for reports in self._scan({key: sources[key] for key in readable}):
            for key, found in reports.items():
                facts[key] = (
                    found
                    if isinstance(found, str)
                    else self._facts(found, sources[key], *readable[key])
                )
            yield facts
            facts = {}

    def _scan(self, sources: Mapping[str, bytes]) -> Iterator[Mapping[str, Report | str]]:
        """Yield the files' reports, or why they have none, as each scan ends.

        If a scan fails, the file to blame is sought, so that it costs no other its facts.
        """
        if not sources:
            yield {}
            return
        # Each version lies at its own path, in a folder that tells it in all that SonarQube says.
        # The rest of the path may come back respelled, as when it has a backslash.
        keys = {f"v{number}": key for number, key in enumerate(sources)}
        try:
            report = self._runner.uncached(
                {f"{folder}/{path_of(key)}": sources[key] for folder, key in keys.items()}
            )
        except ScanError as error:
            if stuck := keys.get(_folder(str(error).removeprefix(f"{TIMEOUT} ("))):
                yield {stuck: Setback(TIMEOUT)}
                # Its other versions may be as slow, so all other files are scanned first.
                for is_twin in (False, True):
                    rest = [k for k in sources if (path_of(k) == path_of(stuck)) == is_twin]
                    if rest := [key for key in rest if key != stuck]:
                        yield from self._scan({key: sources[key] for key in rest})
                return
            self._runner.check()
            if len(files := list(sources.items())) == 1:
                yield {files[0][0]: Setback(error)}
                return
            yield from self._scan(dict(files[: len(files) // 2]))
            yield from self._scan(dict(files[len(files) // 2 :]))
            return
        reports = {folder: Report([], []) for folder in keys}
        for reading in filter(attrgetter("path"), report.readings):
            reports[_folder(reading.path)].readings.append(reading)
        for finding in report.findings:
            reports[_folder(finding.path)].findings.append(finding)
        yield {keys[folder]: own for folder, own in reports.items()}

    def _facts(self, report: Report, source: bytes, package: str, spans: Spans) -> Facts:
        """Return a file's facts, without what depends on other files."""
        blocks = blocks_of(source) if report.readings else []
        if blocks is None or (spans and not report.readings):
            return SKIPPED
        terms = self._scanner.terms
        values = Counter(results.additive(report.readings[0].values) if report.readings else {})
        violations = []
        for found in report.findings:
            if found.rule in terms["rules"]:
                values["code_smells"] -= 1
                values["sqale_index"] -= terms["rules"][found.rule]["minutes"]
                continue
            # A message may name the file's folder, of which the first part is ours.
            message = results.relative(found.message, _folder(found.path))
            violations.append(
                Violation(found.rule, "", found.priority, found.line or 0, "", message)
            )
        own = {"values": values, "package": package, "blocks": blocks, "terms": terms}
        return own | {"violations": located(violations, spans, source)["violations"]}


def _folder(place: str) -> str:
    return place.partition("/")[0]
