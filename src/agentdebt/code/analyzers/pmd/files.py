"""The violations of single files. One JVM checks many versions of many files."""

import json
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.facts import Facts
from agentdebt.code.analyzers.pmd import jvm
from agentdebt.code.analyzers.violations import Violation, located, spans_of
from agentdebt.code.languages.java.language import JAVA
from agentdebt.code.languages.java.outline import parse
from agentdebt.code.languages.java.parser import Reparser, why_unread
from agentdebt.code.languages.java.tokens import without_end_mark
from agentdebt.code.languages.language import Language
from agentdebt.core.runtime import tools
from agentdebt.core.runtime.user_messages import UserError

_OUT_OF_HEAP = b"OutOfMemoryError: Java heap space"
_ALONE_ABOVE = 500_000  # bytes. A few larger files at once may fill the heap.
_SHARED_RUN_BYTES = 1_000_000  # Up to here, starting a JVM would take longer than the check.
_LONG_RUN_BYTES = 25_000_000


class Pmd:
    """Runs PMD on batches of files."""

    name = "pmd"
    language: Language = JAVA
    batch_bytes = 120_000_000

    def __init__(self, environment: Path, ruleset: Path, threads: int = 1) -> None:
        self._environment, self._ruleset, self._threads = environment, ruleset, threads
        rules = re.sub(rb"<!--.*?-->", b"", ruleset.read_bytes(), flags=re.DOTALL)
        if b"<exclude-pattern" in rules:
            raise UserError(
                f"{ruleset}: PMD sees files without their paths, so `exclude-pattern` cannot work; "
                "remove it, and list the files under the project's `roles.ignore`"
            )
        self.settings: Mapping[str, Any] = {
            "version": 5,
            "environment": tools.packages(environment),
            "ruleset": ruleset.read_bytes().hex(),
        }

    def measure(self, sources: Mapping[str, bytes]) -> dict[str, Facts]:
        parser = Reparser()
        spans = {
            blob: spans_of(parsed.outline)
            for blob, source in sources.items()
            if (parsed := parse(source, parser))
        }
        facts: dict[str, Facts] = {b: why_unread(sources[b]) for b in sources if b not in spans}
        together = [blob for blob in spans if len(sources[blob]) <= _ALONE_ABOVE]
        alone = [[blob] for blob in spans if len(sources[blob]) > _ALONE_ABOVE]
        for blobs in filter(None, [together, *alone]):
            report = self._check({blob: sources[blob] for blob in blobs})
            found = {_blob(file): file["violations"] for file in report["files"]}
            for blob in blobs:
                violations = list(map(_violation, found.get(blob, [])))
                facts[blob] = located(violations, spans[blob], sources[blob])
            # After an error a file's violations are incomplete, which would read as less debt.
            for error in report["processingErrors"]:
                facts[_blob(error)] = "PMD failed: " + error["message"].split(":")[0]
        return facts

    def _check(self, sources: Mapping[str, bytes]) -> Any:
        size = sum(map(len, sources.values()))
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "src").mkdir()
            for blob, source in sources.items():
                Path(folder, "src", f"{blob}.java").write_bytes(without_end_mark(source))
            # A copy, since PMD would split the user's path at a comma.
            Path(folder, "rules.xml").write_bytes(self._ruleset.read_bytes())
            arguments = ["check", "--format=json", f"--threads={self._threads}", "--no-cache"]
            arguments += "--no-progress", "--no-fail-on-violation", "--no-fail-on-error"
            # The report goes to standard output. In a file, PMD garbles it once a message quotes
            # half of a surrogate pair, such as '\uD800'.
            files = {"dir": "src", "rulesets": "rules.xml"}
            in_full = (f"--{option}={Path(folder, name)}" for option, name in files.items())
            if size <= _SHARED_RUN_BYTES and (said := jvm.output_of_shared([*arguments, *in_full])):
                return self._read(said)
            arguments += (f"--{option}={name}" for option, name in files.items())
            done = jvm.run_in_own(self._environment, arguments, folder, size > _LONG_RUN_BYTES)
            if done.returncode and len(sources) == 1 and _OUT_OF_HEAP in done.stdout + done.stderr:
                errors = [{"filename": blob, "message": "OutOfMemoryError"} for blob in sources]
                return {"files": [], "processingErrors": errors}
            if done.returncode:
                why = " ".join((done.stderr + done.stdout[-300:]).decode(errors="replace").split())
                raise UserError(
                    f"PMD stopped with status {done.returncode} ({why[:600]}); "
                    f"check the rule set {self._ruleset}, and that 2 GB of memory are free"
                )
            return self._read(done.stdout)

    def _read(self, output: bytes) -> Any:
        report = json.loads(output)
        for error in report["configurationErrors"]:
            raise UserError(f"{self._ruleset}, rule {error['rule']}: {error['message']}; mend it")
        return report


def _violation(found: Mapping[str, Any]) -> Violation:
    place = found["rule"], found["ruleset"], found["priority"], found["beginline"]
    return Violation(*place, message=found["description"])


def _blob(entry: Mapping[str, str]) -> str:
    return Path(entry["filename"]).stem
