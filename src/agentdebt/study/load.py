"""Reading a study file, and checking what it names."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.config import BroughtKeys
from agentdebt.code.analyzers.registry import ANALYZERS
from agentdebt.core.config.document import Document, Keys
from agentdebt.core.config.section import is_address
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.replay.attempts.config import CommandModel, RecordedModel
from agentdebt.replay.attempts.prompt import Prompt
from agentdebt.replay.issues.files.config import IssuesFile
from agentdebt.review.config import CorpusFile
from agentdebt.study.schema import Study

_PRIVATE = [Path("results"), Path("resources/cache"), Path(".snakemake"), Path("/proc")]


def load_study(path: Path, overrides: Mapping[str, Any] | None = None) -> Study:
    """Validate the file, and check that what it names is there."""
    document = Document(path, "projects")
    study = document.validate(Study, overrides or {})
    for keys, problem in _loose_ends(study):
        raise document.error(keys, problem)
    named_paths = list(_named_paths(study))
    for keys, named, remedy in named_paths:
        if not study.generates(named) and not named.exists():
            raise document.error(keys, f"{named} does not exist; {remedy}")
    mounts = {keys: named for keys, named, _ in named_paths if keys[2:3] == ("mounts",)}
    inputs = [named for keys, named, _ in named_paths if keys not in mounts]
    for keys, mount in mounts.items():
        if private := _exposed(mount, [study.ledger, *_PRIVATE, *inputs]):
            raise document.error(keys, f"this would show the agent {private}; mount less")
    return study


def load_prompt(study: Study) -> Prompt:
    file = study.attempts.prompt or WORKFLOW / "resources/prompt.yaml"
    return Document(file, "task").validate(Prompt, {})


def _exposed(mount: Path, private: list[Path]) -> Path | None:
    """The user's home may hold keys, and later releases of the projects."""
    if Path.home().resolve().is_relative_to(mount):
        return Path.home()
    places = (place.resolve() for place in private)
    return next((p for p in places if p.is_relative_to(mount) or mount.is_relative_to(p)), None)


def _loose_ends(study: Study) -> Iterator[tuple[Keys, str]]:
    for tool in study.analyzers:
        if getattr(study, tool, True) is None:
            yield ("analyzers",), f"`{tool}` needs a section with its `command` or its `exports`"
    if study.field and not study.archive.unpacked:  # An archive withholds all places alike.
        first: dict[str, str] = {}
        for name, own in study.field.repositories.items():
            if (other := first.setdefault(own.repository, name)) != name:
                yield ("field", "repositories", name), f"this repeats `{other}`; remove one"
    for name in study.squad.tables.keys() - set(study.analyzers):
        yield ("squad", name), f"`{name}` is not among the `analyzers`; add it, or remove this key"
    for name in study.squad.names.keys() - study.projects.keys():
        yield ("squad", "names", name), f"this names `{name}`, which is no project; correct it"
    for name, in_squad in study.squad_names.items():
        if study.squad.tables and not in_squad:
            yield ("squad", "names"), f"say what SQuaD calls `{name}`, as in `{name}: owner#repo`"


def _named_paths(study: Study) -> Iterator[tuple[Keys, Path, str]]:
    correct = "correct the path, which is relative to the study file"
    for name, project in study.projects.items():
        if not is_address(project.repository):
            remedy = f"clone the repository there, give its address instead, or {correct}"
            yield ("projects", name, "repository"), Path(project.repository), remedy
        if isinstance(project.issues, IssuesFile) and not is_address(project.issues.file):
            yield ("projects", name, "issues", "file"), Path(project.issues.file), correct
        if project.releases.file:
            yield ("projects", name, "releases", "file"), project.releases.file, correct
    if study.field:
        places: dict[Keys, str | None] = {
            ("aidev",): study.field.aidev,
            ("clones",): study.field.clones,
        }
        places |= {("repositories", n): r.repository for n, r in study.field.repositories.items()}
        for keys, place in places.items():
            if place and not is_address(place):
                yield ("field", *keys), Path(place), correct
    if study.review:
        for at, source in enumerate(study.review.corpus):
            if isinstance(source, CorpusFile):
                yield ("review", "corpus", at, "file"), source.file, correct
        if study.review.encoder:
            yield ("review", "encoder"), study.review.encoder, correct
    for name, model in study.models.items():
        if model.test_results:
            yield ("models", name, "test_results"), model.test_results, correct
        if isinstance(model, RecordedModel):
            yield ("models", name, "predictions"), model.predictions, correct
        elif isinstance(model, CommandModel):
            for variable, mount in model.mounts.items():
                yield ("models", name, "mounts", variable), mount, correct
    if study.attempts.prompt:
        yield ("attempts", "prompt"), study.attempts.prompt, correct
    for name in ANALYZERS:
        for key, file in (own := study.keys_of(name)):
            if file and key in own.default_files:
                yield (name, key), file, correct
    for name, section in study.scanners.items():
        if isinstance(section, BroughtKeys) and section.exports:
            yield (name, "exports"), section.exports, f"make the folder, or {correct}"
    for name, table in study.squad.tables.items():
        yield ("squad", name), table, correct
