"""One model's attempts at one project's tasks, as a zip file with a folder for each issue.

If each attempt were a member of the archive itself, its zip directory would not fit in memory.
"""

import json
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from zipfile import ZIP_STORED, BadZipFile, ZipFile

from agentdebt.archive.container import entry
from agentdebt.archive.privacy import Privacy
from agentdebt.archive.secrets import secrets_in_json
from agentdebt.core.ledger.attempts import OUTPUT, PATCH, SUMMARY, TRANSCRIPT, AttemptLedger
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.tables.stages import LIVE
from agentdebt.study.protocol.digests import digest

# What is published of an attempt's summary, besides its terms.
_SUMMARY = (
    *("format", "project", "issue", "model", "prompt_version", "tree", "left_out", "exit_status"),
    *("finished", *LIVE),
)
_START = "started_from"


def write_attempts(
    ledger: AttemptLedger,
    keys: Mapping[str, str],
    edited: Container[str],
    privacy: Privacy,
    member: str,
    file: Path,
) -> None:
    """Write the attempts whose `keys` are given by issue to a zip file.

    The file is uncompressed, so that the limit on the archive's unpacked size covers it. The
    `edited` issues have since lost text that the agent was given. The agent may have repeated that
    in any words, so the prompt, transcript and output of those attempts stay out.
    """
    with ZipFile(file, "w") as attempts:
        for issue, key in sorted(keys.items()):
            place = f"{member} at {issue}/{PATCH}"
            files = _files(ledger, key, privacy, place, with_words=issue not in edited)
            for name, content in files.items():
                attempts.writestr(entry(f"{issue}/{name}", len(content), ZIP_STORED), content)


class ArchivedAttempts(AttemptLedger):
    """A zip file of attempts from an archive, read as if it were a ledger."""

    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            self._zip = ZipFile(file)
            if any(member.compress_type != ZIP_STORED for member in self._zip.infolist()):
                raise ValueError("it is compressed")
            self.keys: dict[str, str] = {
                name.partition("/")[0]: json.loads(self._zip.read(name))["key"]
                for name in self._zip.namelist()
                if name.endswith(f"/{SUMMARY}")
            }
        except (OSError, BadZipFile, KeyError, TypeError, ValueError) as error:
            raise UserError(f"{file} cannot be used: {error}") from None
        self._issues = {key: issue for issue, key in self.keys.items()}

    def file(self, key: str) -> Path:
        return self._file / self._issues[key]

    def start_of(self, issue: str) -> str | None:
        """Return the tree from which the attempt at an issue started, if there is an attempt."""
        return self.summary(self.keys[issue]).get(_START) if issue in self.keys else None

    def _pieces(self, key: str, name: str) -> Iterator[bytes]:
        try:
            yield self._zip.read(f"{self._issues[key]}/{name}")
        except (KeyError, BadZipFile) as error:
            raise UserError(f"{self._file} cannot be used: {error}") from None


def _files(
    ledger: AttemptLedger, key: str, privacy: Privacy, place: str, with_words: bool
) -> dict[str, bytes]:
    """Return an attempt's files as they are published, with secrets masked, by name."""
    whole, patch = ledger.summary(key), ledger.read(key, PATCH)
    exchanges = list(map(json.loads, ledger.read(key, TRANSCRIPT).splitlines()))
    output = ledger.read(key, OUTPUT).decode(errors="surrogateescape")
    terms = whole["terms"]
    if command := terms.get("command"):
        terms["command"] = digest(command)
    # A secret that its surroundings give away in one place is masked everywhere else too.
    secrets = secrets_in_json([output.split("\n"), terms, exchanges])
    privacy.check_verbatim(place, patch.decode(errors="replace"), secrets)

    summary = {name: whole[name] for name in _SUMMARY if name in whole}
    summary[_START] = terms["base_tree"]
    if not with_words:
        return {SUMMARY: json.dumps(summary, indent=2).encode(), PATCH: patch}
    summary |= privacy.mask({"terms": terms, "refused_request": whole["refused_request"]}, secrets)
    lines = (f"{json.dumps(exchange)}\n" for exchange in privacy.mask(exchanges, secrets))
    return {
        SUMMARY: json.dumps(summary, indent=2).encode(),
        PATCH: patch,
        TRANSCRIPT: "".join(lines).encode(),
        OUTPUT: privacy.mask(output, secrets).encode(errors="surrogateescape"),
    }
