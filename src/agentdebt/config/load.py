"""Reading a study file, with errors that name the line."""

import difflib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from agentdebt.config.bundled import WORKFLOW
from agentdebt.config.exports import IssuesFile
from agentdebt.config.licensed import Brought
from agentdebt.config.models import CommandModel, RecordedModel
from agentdebt.config.prompt import Prompt
from agentdebt.config.review import CorpusFile
from agentdebt.config.schema import Study
from agentdebt.config.section import UnknownKeyError, is_address
from agentdebt.notices import UserError

Keys = tuple[str | int, ...]
Shape = TypeVar("Shape", bound=BaseModel)

_PRIVATE = [Path("results"), Path("resources/cache"), Path(".snakemake"), Path("/proc")]


def load_study(path: Path, overrides: Mapping[str, Any] | None = None) -> Study:
    """Validate the file, and check that what it names is there."""
    document = _Document(path, "projects")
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
    return _Document(file, "task").validate(Prompt, {})


def _exposed(mount: Path, private: list[Path]) -> Path | None:
    """The user's home may hold keys, and later releases of the projects."""
    if Path.home().resolve().is_relative_to(mount):
        return Path.home()
    places = (place.resolve() for place in private)
    return next((p for p in places if p.is_relative_to(mount) or mount.is_relative_to(p)), None)


class _Document:
    """YAML whose scalars stay text, so that the schema decides what `no` or `1.10` is."""

    def __init__(self, path: Path, first_key: str) -> None:
        self.path = path
        self.lines: dict[Keys, int] = {}
        try:
            root = yaml.compose(path.read_bytes(), yaml.SafeLoader)
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}; check the file's path") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise UserError(
                f"{path}, line {line}: this is not valid YAML ({error.problem}); "
                "check the quotes, brackets and indentation there, which must be spaces"
            ) from None
        except yaml.YAMLError:
            raise UserError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None
        if not isinstance(root, yaml.MappingNode):
            raise UserError(f"{path}, line 1: this file is a list of keys; add `{first_key}:`")
        self.content = self._convert(root, ())

    def validate(self, shape: type[Shape], overrides: Mapping[str, Any]) -> Shape:
        try:
            return shape.model_validate(
                {**self.content, **overrides}, context={"folder": self.path.parent}
            )
        except ValidationError as error:
            keys, problem = _explain(error.errors()[0])
            if keys and keys[0] in overrides:
                raise UserError(f"--config {keys[0]}: {problem}") from None
            raise self.error(keys, problem) from None

    def error(self, keys: Keys, problem: str) -> UserError:
        prefixes = (keys[:length] for length in range(len(keys), 0, -1))
        line = next((f", line {self.lines[p]}" for p in prefixes if p in self.lines), "")
        place = f" ({'.'.join(map(str, keys))})" if keys else ""
        return UserError(f"{self.path}{line}{place}: {problem}")

    def _convert(self, node: yaml.Node, keys: Keys) -> Any:
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*keys, i)) for i, item in enumerate(node.value)]
        merged, own = {}, {}
        for key_node, value in node.value:
            key = str(key_node.value)
            self.lines[(*keys, key)] = key_node.start_mark.line + 1
            if key in own:
                raise self.error((*keys, key), "this key is given twice; remove one")
            if key == "<<" and isinstance(value, yaml.MappingNode):
                merged = self._convert(value, keys)
            else:
                own[key] = self._convert(value, (*keys, key))
        return merged | own


def _explain(error: ErrorDetails) -> tuple[Keys, str]:
    keys = tuple(key for key in error["loc"] if key != "[key]")
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, UnknownKeyError):
        nearest = difflib.get_close_matches(str(cause.key).lower(), cause.known, n=1, cutoff=0)
        return (*keys, cause.key), (
            f"unknown key; did you mean `{nearest[0]}`? The keys here are {', '.join(cause.known)}"
        )
    if error["type"] == "value_error":
        return keys, str(cause)
    if error["type"] == "missing":
        return keys, "this key is required; add it"
    if error["input"] is None:
        return keys, "this key has no value; give it one, or remove it"
    if error["type"] in ("model_type", "dict_type"):
        return keys, f"expected keys with values, not `{error['input']}`; write `key: value` pairs"
    return keys, f"`{error['input']}` does not fit; {error['msg'].replace('Input', 'it', 1)}"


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
    if study.pmd.ruleset:
        yield ("pmd", "ruleset"), study.pmd.ruleset, correct
    for name, section in study.scanners.items():
        if isinstance(section, Brought) and section.exports:
            yield (name, "exports"), section.exports, f"make the folder, or {correct}"
    for name, table in study.squad.tables.items():
        yield ("squad", name), table, correct
