"""A study's protocol: its settings, prompt, tools and sample."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from agentdebt.study.load import load_prompt
from agentdebt.study.protocol.digests import file_digest
from agentdebt.study.protocol.sample import ProjectSample
from agentdebt.study.protocol.settings import defining_files, settings
from agentdebt.study.protocol.versions import versions
from agentdebt.study.schema import Study


def declared(study: Study) -> dict[str, Any]:
    """Return the part of the protocol that is known before any job runs."""
    return {
        "settings": settings(study),
        "files": defining_files(study),
        "prompt": load_prompt(study).model_dump() if study.live else {},
        "tools": versions(study),
    }


class StudyProtocol(BaseModel):
    """All that decides a study's results, in the form in which it is frozen."""

    settings: dict[str, str]
    prompt: dict[str, str]
    tools: dict[str, str]
    sample: dict[str, ProjectSample]

    @classmethod
    def of(cls, known: Mapping[str, Any], folders: Mapping[str, Path]) -> Self:
        """Complete what `declared` gave with the sample in each project's folder of results."""
        contents = {item: file_digest(file) for item, file in known["files"].items()}
        return cls(
            settings=dict(sorted((known["settings"] | contents).items())),
            prompt=known["prompt"],
            tools=known["tools"],
            sample={name: ProjectSample.read(folders[name]) for name in sorted(folders)},
        )

    def items(self) -> dict[tuple[str, str], str]:
        """Return every value, keyed by its part and its item."""
        sample = {name: project.tasks for name, project in self.sample.items()}
        sample |= {f"{name} releases": project.releases for name, project in self.sample.items()}
        parts = self.model_dump(exclude={"sample"}) | {"sample": sample}
        return {(part, item): value for part in parts for item, value in parts[part].items()}
