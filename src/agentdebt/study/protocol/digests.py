"""Hashes that stand in for what is too long, or too private, to be written out."""

from pathlib import Path

from agentdebt.core.runtime.stamps import content_hash, value_hash
from agentdebt.core.runtime.user_messages import UserError

_SHOWN = 16  # digits


def digest(value: object) -> str:
    """Return a short hash of a value."""
    return f"sha256:{value_hash(value)[:_SHOWN]}"


def file_digest(file: Path) -> str:
    """Return a short hash of a file, whose digits start as the output of `sha256sum` does."""
    try:
        return f"sha256:{content_hash(file)[:_SHOWN]}"
    except OSError as error:
        raise UserError(f"{file}: {error.strerror}; check the file's path") from None
