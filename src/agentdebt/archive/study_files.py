"""Two study files made from another: the one that is published, and the one that is run again.

Both are built from the keys named here, so a new key stays out of them until it is added.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from agentdebt.archive import layout
from agentdebt.archive.analyzers import archived_files
from agentdebt.code.analyzers.config import BroughtKeys, SonarQubeKeys
from agentdebt.core.config.document import Document
from agentdebt.core.config.github import GITHUB_API
from agentdebt.core.rating.config import Size
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.field.config import FieldStudy
from agentdebt.replay.attempts.config import CommandModel, Model, RecordedModel, Serve
from agentdebt.replay.config import Project
from agentdebt.replay.issues.files.config import IssuesFile
from agentdebt.review.config import CorpusFile, Prompted, ReviewStudy
from agentdebt.study.protocol.digests import digest
from agentdebt.study.schema import Study

# Stands for every file and folder that an archive does not hold.
WITHHELD = "withheld"

_NO_SITE = "https://withheld.invalid"
# A server's options that bear on the answers. Any other may hold a key or a path.
_TELLING_FLAG = re.compile(
    r"--[a-z-]*(?:parser|quantization|dtype|max-model-len|revision|seed)[ =]\w[\w.-]*(?!\S)"
)


def published(study: Study, languages: Mapping[str, str] = {}) -> dict[str, Any]:
    """Return the study file to publish, without credentials, commands, private servers or paths.

    It states each project's language, since an archive has too little of the source to tell it.
    """
    content = _analysis(study, Path())
    if study.projects:
        content["projects"] = {
            name: _project(project) | {"language": languages.get(name, project.language)}
            for name, project in study.projects.items()
        }
        content["models"] = {name: _model(name, model) for name, model in study.models.items()}
        content["test_limits"] = study.test_limits.model_dump()
    if study.field:
        content["field"] = _field(study.field, _public_address) | {"debt": study.field_analyzers}
    if study.review:
        content["review"] = _review(study.review, named=study.review.api == GITHUB_API)
    if study.live:
        terms = study.attempts.model_dump(exclude={"prompt", "patience"})
        content |= {"repetitions": study.repetitions, "attempts": terms | {"prompt": layout.PROMPT}}
    for name, section in study.scanners.items():
        if isinstance(section, SonarQubeKeys) and section.server:
            content[name] |= {"server": _NO_SITE, "token_env": "WITHHELD"}
    if study.audit:
        content["audit"]["raters"] = list(published_raters(study).values())
    hidden = {"unpacked", "chained", "pairings", *(["creators"] if study.archive.anonymous else [])}
    about = study.archive.model_dump(mode="json", exclude=hidden, exclude_defaults=True)
    return content | {"archive": about}


def published_raters(study: Study) -> dict[str, str]:
    """Return each rater's name in the archive, which is a number in an anonymous one."""
    raters = study.audit.raters if study.audit else []
    return {r: f"rater-{n}" if study.archive.anonymous else r for n, r in enumerate(raters, 1)}


def replica(archived: Study, unpacked: Path) -> dict[str, Any]:
    """Return the study file that a replication runs.

    It names no command, no real address, and no path but our own. Live models become recorded ones,
    so that no rule could make an attempt.
    """
    nowhere = {"repository": WITHHELD, "issues": {"file": WITHHELD}}
    content = _analysis(archived, unpacked)
    if archived.projects:
        content["projects"] = {
            name: nowhere | project.model_dump(include={"language", "roles"})
            for name, project in archived.projects.items()
        }
        content["models"] = {
            name: {"agent": "recorded", "predictions": WITHHELD}
            | (_about_results(archived.models[name]) if name in archived.models else {})
            for name in archived.authors[1:]
        }
    if archived.field:
        content["field"] = _field(archived.field, lambda _: WITHHELD)
    if archived.review:
        content["review"] = _review(archived.review, named=False)
    about: dict[str, Any] = {"unpacked": str(unpacked), "chained": archived.chained}
    about |= {"pairings": [own._asdict() for own in archived.pairings]} if archived.pairings else {}
    return content | {"archive": about}


def as_yaml(content: Mapping[str, Any]) -> str:
    dumper = type("Plain", (yaml.SafeDumper,), {"ignore_aliases": lambda *_: True})
    return yaml.dump(dict(content), Dumper=dumper, sort_keys=False, allow_unicode=True)


def read_archived(unpacked: Path) -> Study:
    """Read an archive's study file, without looking for or using the files that it names."""
    try:
        study = Document(unpacked / layout.STUDY, "projects").validate(Study, {})
    except UserError as error:
        raise UserError(
            f"{layout.STUDY} is no study file of this agentdebt ({str(error)!a}); try an upgrade"
        ) from None
    # An archive without one of these keys is from a version that did no such thing.
    lacking = {"verify", "carry"} - study.model_fields_set
    earlier: dict[str, Any] = dict.fromkeys(lacking, False)
    if "scan" not in (sonarqube := study.keys_of("sonarqube")).model_fields_set:
        earlier["sonarqube"] = sonarqube.model_copy(update={"scan": "whole"})
    if study.field and "debt" not in study.field.model_fields_set:
        earlier["field"] = study.field.model_copy(update={"debt": False})
    return study.model_copy(update=earlier)


def _analysis(study: Study, top: Path) -> dict[str, Any]:
    """Return the settings of the stages from the patches onward. `top` is the archive's folder."""
    plain = {"title", "analyzers", "verify", "evolution", "carry", "cutoff", "alpha", "equivalence"}
    content = study.model_dump(mode="json", include=plain)
    for name in dict.fromkeys([*study.analyzers, *study.field_analyzers]):
        section = study.keys_of(name)
        files = archived_files(section, top) if name in study.run_analyzers else {}
        keys = section.model_dump(include=section.public) | {k: str(f) for k, f in files.items()}
        if keys:
            content[name] = {"exports": WITHHELD} if isinstance(section, BroughtKeys) else keys
    if study.squad.tables:
        names = {name: known for name, known in study.squad_names.items() if known}
        content["squad"] = dict.fromkeys(study.squad.tables, WITHHELD) | {"names": names}
    if study.sample:
        sizes = {name: _size(size) for name, size in study.sample if isinstance(size, Size)}
        content["sample"] = sizes | {"seed": study.sample.seed}
    if audit := study.audit:
        labels = str(top / layout.LABELS)
        content["audit"] = _size(audit) | {"raters": audit.raters, "labels": labels}
        content["audit"]["seed"] = audit.seed
    return content


def _size(size: Size) -> dict[str, Any]:
    return size.model_dump(include={"size"} if size.size else {"confidence", "margin"})


def _project(project: Project) -> dict[str, Any]:
    content = project.model_dump(mode="json", include={"releases", "roles"}, exclude_defaults=True)
    if project.releases.file:
        content["releases"]["file"] = WITHHELD
    if build := project.build.model_dump(exclude={"mounts"}, exclude_defaults=True):
        content["build"] = build | {key: digest(build[key]) for key in build.keys() & {"command"}}
    issues = project.issues.model_dump(exclude={"token_env", "email"}, exclude_defaults=True)
    if isinstance(project.issues, IssuesFile):
        issues["file"] = WITHHELD
    return {"repository": _public_address(project.repository), "issues": issues} | content


def _field(field: FieldStudy, shown: Callable[[str], str]) -> dict[str, Any]:
    """Return the public keys of `field`. `shown` gives what stands for a path or an address."""
    plain = {"agents", "since", "until", "observed", "window", "debt", "baseline", "seed"}
    content = field.model_dump(mode="json", include=plain)
    content["repositories"] = {
        name: {"repository": shown(own.repository), "github": own.github, "branch": own.branch}
        | own.model_dump(include={"language", "roles"}, exclude_defaults=True)
        for name, own in field.repositories.items()
    }
    if judge := field.judge:
        terms = {"model", "temperature", "output", "seconds", "sample", "repetitions", "characters"}
        content["judge"] = judge.model_dump(include=terms | {"extra_body"}) | {"endpoint": _NO_SITE}
    if own := field.calibration:
        content["calibration"] = _size(own) | {"raters": len(own.raters), "seed": own.seed}
    places = {"aidev": field.aidev, "clones": field.clones}
    content |= {key: shown(place) for key, place in places.items() if place}
    is_public = field.api == GITHUB_API and shown(GITHUB_API) != WITHHELD
    return content | {"api": field.api and (GITHUB_API if is_public else _NO_SITE)}


def _review(review: ReviewStudy, named: bool) -> dict[str, Any]:
    """Return the public keys of `review`. Its sources on GitHub are kept only if `named`."""
    plain = {"since", "labeller", "router", "routing", "k", "depths", "test", "seed"}
    content = review.model_dump(mode="json", include=plain)
    content["corpus"] = [
        own.model_dump()
        if named and not isinstance(own, CorpusFile)
        else own.model_dump(include={"model_labelled"}) | {"file": WITHHELD}
        for own in review.corpus
    ]

    def asked(model: Prompted) -> dict[str, Any]:
        terms = {"model", "temperature", "extra_body", "context", "output", "seconds"}
        return model.model_dump(include=terms) | {"endpoint": _NO_SITE}

    content["models"] = {name: asked(model) for name, model in review.models.items()}
    if own := review.calibration:
        content["calibration"] = _size(own) | {"raters": len(own.raters), "seed": own.seed}
    return content | ({"judge": asked(review.judge)} if review.judge else {})


def _public_address(repository: str) -> str:
    if not re.match(r"(https?|git|ssh)://", repository):
        on_a_host = re.fullmatch(r"git@[\w.-]+:[\w.-][\w./-]*", repository)
        return repository if on_a_host else WITHHELD
    parts = urlsplit(repository)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _about_results(model: Model) -> dict[str, Any]:
    """Return the keys of a model that bear on its results, and not on its attempts."""
    keys = {"test_results": model.test_results and WITHHELD, "trained_until": model.trained_until}
    return {key: str(value) for key, value in keys.items() if value}


def _model(name: str, model: Model) -> dict[str, Any]:
    if isinstance(model, RecordedModel):
        named = model.model_dump(include={"agent", "model"})
        return named | {"predictions": WITHHELD} | _about_results(model)
    kept = {"agent", "model", "version", "failure_statuses", "prices", "repetitions"}
    kept |= {"chain", "asks_model", "score_unparsed_calls"}
    content = model.model_dump(include=kept, exclude_defaults=True) | model.own_terms
    content |= {"serve": _serve(model.serve)} if model.serve else {}
    content |= {"endpoint": _NO_SITE} if model.endpoint else {}
    if isinstance(model, CommandModel):
        content["command"] = digest(model.command)
        if model.mounts:  # Two models may differ in nothing else.
            content["mounts"] = {"FILES": f"{WITHHELD}/{name}"}
    return content | _about_results(model)


def _serve(serve: Serve) -> dict[str, Any]:
    flags = " ".join(_TELLING_FLAG.findall(f"{serve.command} {serve.flags}"))
    return {"command": digest([serve.command, serve.flags]), "flags": flags, "gpus": serve.gpus}
