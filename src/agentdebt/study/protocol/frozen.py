"""The file that `agentdebt freeze` writes, once."""

import json
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.study.protocol.record import StudyProtocol
from agentdebt.study.protocol.versions import OF_BUILDS, OF_REVIEW

FORMAT = 3
# The items that a file of an earlier format could not hold, by the format that brought them.
_SINCE = {
    2: ("field.*", "review.*", "models.*.serve.*", "models.*.mounts", *OF_REVIEW),
    3: (
        *("test_limits.*", "projects.*.build.*", "sonarqube.newer_scanner"),
        *(f"{name}*" for name in OF_BUILDS),
    ),
}
# These stages add results, and change none that were registered. A later file says if they are on.
_ADDED_STAGES = "field.debt", "carry"
# What a Replay study from before a key is taken to have chosen.
_BEFORE_THE_KEYS = {"verify": "false", "evolution": "true"}
_IMPLIED = {("settings", key): value for key, value in _BEFORE_THE_KEYS.items()}


def frozen_file(study: Path) -> Path:
    """Return where the frozen protocol of a study file lies."""
    return study.resolve().with_suffix(".frozen.json")


def refuse_to_replace(file: Path) -> None:
    if file.exists():
        raise UserError(
            f"{file} holds an earlier freeze, and is kept; a run lists what has changed since. To "
            "freeze an amended protocol, first rename that file, and keep it as the record"
        )


class FrozenProtocol(BaseModel):
    """A protocol as it was frozen, with the time of that."""

    format: int = FORMAT
    frozen_at: str
    already_there: list[str]  # attempts and results, which may have shaped the protocol
    protocol: StudyProtocol

    def items(self) -> dict[tuple[str, str], str]:
        """Return every frozen value. A Replay study also gets those from before their keys."""
        implied = _IMPLIED if "analyzers" in self.protocol.settings else {}
        if "sonarqube.minutes" in self.protocol.settings:
            implied = implied | {("settings", "sonarqube.scan"): "whole"}
        return implied | self.protocol.items()

    def could_hold(self, item: str) -> bool:
        """Return whether this file's format had a place for the item."""
        for stage in filter(item.startswith, _ADDED_STAGES):
            return any(own.startswith(stage) for own in self.protocol.settings)
        later = (
            own for since, patterns in _SINCE.items() if since > self.format for own in patterns
        )
        return not any(fnmatchcase(item, pattern) for pattern in later)

    def write(self, file: Path) -> None:
        """Write the file with a checksum. It must not exist yet."""
        content = self.model_dump()
        text = json.dumps(content | {"checksum": value_hash(content)}, indent=2, ensure_ascii=False)
        try:
            with file.open("x", encoding="utf-8") as stream:
                stream.write(f"{text}\n")
        except OSError as error:
            raise UserError(
                f"{file} could not be written ({error.strerror}); check its folder and the disk"
            ) from None

    @classmethod
    def read(cls, file: Path) -> Self:
        """Read a frozen protocol, refusing one that was edited or has a later format."""
        try:
            content = json.loads(file.read_bytes())
            if content["format"] > FORMAT:
                raise UserError(f"{file} was written by a later agentdebt; upgrade this one")
            return cls.model_validate(_checked(content))
        except OSError as error:
            raise UserError(f"{file}: {error.strerror}; make it a readable file") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise UserError(
                f"{file} is damaged, or was edited after the freeze; restore it from where you "
                "committed or registered it, or move it away to run without a frozen protocol"
            ) from None


def _checked(content: dict[str, Any]) -> dict[str, Any]:
    """Return the content if its checksum fits.

    That is of the values and not of the bytes, so other line ends or indentation do no harm.
    """
    if content.pop("checksum") != value_hash(content):
        raise ValueError("wrong checksum")
    return content
