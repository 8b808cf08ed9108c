"""One model's attempts at one project's tasks, as a zip file with a folder for each issue.

A member for each attempt would make the archive's own directory too large for memory.
"""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from zipfile import ZIP_STORED, BadZipFile, ZipFile

from agentdebt.archive.container import entry
from agentdebt.archive.privacy import Privacy
from agentdebt.ledger.attempts import OUTPUT, PATCH, SUMMARY, TRANSCRIPT, AttemptLedger
from agentdebt.notices import UserError
from agentdebt.protocol.digests import digest


def write_attempts(
    ledger: AttemptLedger, keys: Mapping[str, str], privacy: Privacy, file: Path
) -> None:
    """`keys` is by issue. Uncompressed, so that the archive's limit on its size covers them."""
    with ZipFile(file, "w") as attempts:
        for issue, key in sorted(keys.items()):
            for name, content in _files(ledger, key, privacy).items():
                attempts.writestr(entry(f"{issue}/{name}", len(content), ZIP_STORED), content)


class ArchivedAttempts(AttemptLedger):
    """Reads such a file as a ledger."""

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

    def _pieces(self, key: str, name: str) -> Iterator[bytes]:
        try:
            yield self._zip.read(f"{self._issues[key]}/{name}")
        except (KeyError, BadZipFile) as error:
            raise UserError(f"{self._file} cannot be used: {error}") from None


def _files(ledger: AttemptLedger, key: str, privacy: Privacy) -> dict[str, bytes]:
    summary = ledger.summary(key)
    if command := summary["terms"].get("command"):
        summary["terms"]["command"] = digest(command)
    summary |= {name: privacy.mask(summary[name]) for name in ("terms", "refused_request")}
    exchanges = map(json.loads, ledger.read(key, TRANSCRIPT).splitlines())
    output = ledger.read(key, OUTPUT).decode(errors="surrogateescape")
    return {
        SUMMARY: json.dumps(summary, indent=2).encode(),
        PATCH: ledger.read(key, PATCH),
        TRANSCRIPT: "".join(f"{json.dumps(privacy.mask(one))}\n" for one in exchanges).encode(),
        OUTPUT: privacy.mask(output).encode(errors="surrogateescape"),
    }
