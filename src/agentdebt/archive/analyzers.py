"""The analyzers' files in an archive, and the analyzers that a replication does not run."""

from pathlib import Path

from agentdebt.code.analyzers.config import AnalyzerKeys
from agentdebt.study.schema import Study


def archived_files(section: AnalyzerKeys, top: Path = Path()) -> dict[str, Path]:
    """Return where the files that define an analyzer lie, by key, in an archive at `top`."""
    return {key: top / "inputs" / file.name for key, file in section.default_files.items()}


def taken_analyzers(archived: Study, unpacked: Path) -> dict[str, str]:
    """Return the analyzers whose values are taken from the archive, each with the reason."""
    return {
        name: reason
        for name, section in archived.analyzer_keys.items()
        if archived.projects
        and (reason := section.why_not_replicated(archived_files(section, unpacked)))
    }
