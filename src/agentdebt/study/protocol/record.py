"""A study's protocol: its settings, prompt, tools and sample."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from agentdebt.code.analyzers.registry import ANALYZERS, reads
from agentdebt.code.languages.choice import languages_of
from agentdebt.code.languages.registry import LANGUAGES, key_of, named
from agentdebt.replay.attempts.prompt import Prompt
from agentdebt.replay.patches.submissions import instance_of
from agentdebt.study.load import load_prompt
from agentdebt.study.protocol.digests import digest, file_digest
from agentdebt.study.protocol.sample import ProjectSample
from agentdebt.study.protocol.settings import defining_files, predictions_files, settings
from agentdebt.study.protocol.versions import tools_of, versions
from agentdebt.study.schema import Study


def declared(study: Study) -> dict[str, Any]:
    """Return the part of the protocol that is known before any job runs."""
    return {
        "settings": settings(study),
        "files": defining_files(study),
        "predictions": predictions_files(study),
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
        contents |= {item: _of_patches(files) for item, files in known["predictions"].items()}
        protocol = cls(
            settings=dict(sorted((known["settings"] | contents).items())),
            prompt=known["prompt"],
            tools=known["tools"],
            sample={name: ProjectSample.read(folders[name]) for name in sorted(folders)},
        )
        languages = set(languages_of(folder / "store.git" for folder in folders.values()))
        return protocol._in(languages) if languages else protocol

    def _in(self, languages: Collection[str]) -> Self:
        """Return the protocol without what only other languages need, which changes no result."""
        idle = {name for name in ANALYZERS if not any(reads(name, own) for own in languages)}
        idle = idle.union(*(tools_of(k) for k in map(key_of, LANGUAGES) if k not in languages))
        settings, tools = (
            {item: value for item, value in part.items() if item.split(".")[0] not in idle}
            for part in (self.settings, self.tools)
        )
        chosen = settings["analyzers"].split(", ")
        settings["analyzers"] = ", ".join(name for name in chosen if name not in idle)
        names = " or ".join(named(key).name for key in sorted(languages))
        prompt = self.prompt and self.prompt | {"system": Prompt(**self.prompt).system_for(names)}
        return self.model_copy(update={"settings": settings, "tools": tools, "prompt": prompt})

    def items(self) -> dict[tuple[str, str], str]:
        """Return every value, keyed by its part and its item."""
        sample = {name: project.tasks for name, project in self.sample.items()}
        sample |= {f"{name} releases": project.releases for name, project in self.sample.items()}
        parts = self.model_dump(exclude={"sample"}) | {"sample": sample}
        return {(part, item): value for part in parts for item, value in parts[part].items()}


def _of_patches(given: list[Path] | str) -> str:
    """Hash a file of predictions, or each instance's patch with the id that its path gives."""
    files = [Path(given)] if isinstance(given, str) else given
    if len(files) == 1 and not instance_of(files[0]):
        return file_digest(files[0])
    return digest(sorted((instance_of(file) or "", file_digest(file)) for file in files))
