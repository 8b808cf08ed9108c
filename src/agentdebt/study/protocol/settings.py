"""The settings that can change a result. A new key of the study file is one, unless named here."""

import json
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.registry import ANALYZERS
from agentdebt.core.config.section import is_address
from agentdebt.core.ledger.snapshots import copy_in, latest_snapshot
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.replay.attempts.config import CommandModel, LiveModel
from agentdebt.replay.attempts.contents import mounts_digest, settings_digest
from agentdebt.replay.patches.submissions import patch_files
from agentdebt.review.config import CorpusFile
from agentdebt.study.protocol.digests import digest
from agentdebt.study.schema import Study

_ACCESS = "endpoint", "api_key_env", "prices"
_ASKED = "field.judge.", "review.judge.", "review.models.*/"
_SERVING = "health", "start_minutes", "at_once", "batch", "gpus", "cpus", "memory_gb", "hours"
# These change no result: labels, money, patience, places and access. What is read from a project's
# repository and issues is frozen as its sample.
_INCIDENTAL = (
    *("title", "budget", "attempts.patience", "sonarqube.server", "sonarqube.token_env"),
    *("batches", "archive", "field.token_env"),
    *(f"review.{key}" for key in ("api", "token_env", "qdrant", "comments", "webhook")),
    *(f"models.*/{key}" for key in (*_ACCESS, "predictions")),
    *(f"models.*/serve.{key}" for key in _SERVING),
    *(f"{model}{key}" for model in _ASKED for key in (*_ACCESS, "at_once", "patience")),
    *("projects.*/repository", "projects.*/build.mounts"),
    *(f"projects.*/issues.{key}" for key in ("file", "api", "deployment", "token_env", "email")),
)
# These may hold a secret, and so only a hash stands for them.
_HASHED = "models.*/command", "models.*/serve.command", "models.*/serve.flags", "*/build.command"
# A folder of this machine, or an address with a secret. Field has no sample to tell them by.
_PLACES = "field.aidev", "field.clones", "field.api", "field.repositories.*/repository"
_RATERS = "audit.raters", "*.calibration.raters"  # Their names are not for publication.
_BY_NAME = "projects", "models", "field.repositories", "field.agents", "review.models"
_NULLABLE = "*.temperature", "*/temperature", "*sampling.top_p"  # `null` is a setting there.
_AS_JSON = "models.*/extra_body", *(f"{model}extra_body" for model in _ASKED)
_ORDERED = "releases.tags"
_SHARED = {"alpha", "synthetic", "field", "review"}  # All other keys are Replay's.


def settings(study: Study) -> dict[str, str]:
    """Return the settings as text, defaults included, by their place in the study file.

    No path is among them.
    """
    unused = ANALYZERS.keys() - study.analyzers
    unused |= set() if study.live else {"attempts", "repetitions"}
    unused |= set() if study.verify else {"test_limits"}
    brought = {name: {"command", "contents"} for name in study.scanners}  # `versions` has these
    given = study.model_dump(exclude=brought | dict.fromkeys(unused, True))
    given["cutoff"] = study.cutoff or "none"
    for project in () if study.verify or study.equips else given["projects"].values():
        del project["build"]
    for name, model in study.models.items():
        given["models"][name]["trained_until"] = model.trained_until
        if isinstance(model, CommandModel) and model.mounts:
            given["models"][name]["mounts"] = digest(mounts_digest(model.mounts))
        if isinstance(model, LiveModel) and (serve := model.serve):
            named = settings_digest(f"{serve.command} {serve.flags}")
            given["models"][name]["serve"]["files"] = named and digest(named)
    if study.field_analyzers:
        given["field"]["debt"] = {"analyzers": study.field_analyzers}
    if review := given["review"]:
        review["corpus"] = dict(enumerate(review["corpus"], 1))
    keys = given.keys() if study.projects else _SHARED
    items = (item for key in keys for item in _items(key, given[key]))
    return dict(sorted((key.replace("/", "."), value) for key, value in items))


def defining_files(study: Study) -> dict[str, Path]:
    """Return the files whose content is part of the protocol, by their item there."""
    files = {}
    if study.projects:
        files["catalogue"] = WORKFLOW / "resources/metrics.csv"
        for name, section in study.analyzer_keys.items():
            files |= {f"{name}.{key}": file for key, file in section.files.items()}
    for name in study.field_analyzers:
        files["field.debt.catalogue"] = WORKFLOW / "resources/metrics.csv"
        files |= {f"field.debt.{name}.{key}": own for key, own in study.keys_of(name).files.items()}
    files |= {f"squad.{name}": table for name, table in study.squad.tables.items()}
    if study.field and study.field.aidev and not is_address(study.field.aidev):
        tables = filter(Path.is_file, sorted(Path(study.field.aidev).glob("[!.~]*")))
        files |= {f"field.aidev.{table.name}": table for table in tables}
    for number, source in enumerate(study.review.corpus if study.review else [], 1):
        parts = source.files if isinstance(source, CorpusFile) else []
        files |= {f"review.corpus.{number}.file.{at}": own for at, own in enumerate(parts, 1)}
    return files


def predictions_files(study: Study) -> dict[str, list[Path] | str]:
    """Return the files of each recorded model's patches, by their item in the protocol.

    A download's path is text. It may not exist yet, and never changes, so it needs no stamp.
    """
    return {
        f"models.{name}.predictions": str(copy_in(latest_snapshot(study.ledger, place), place))
        if is_address(place := model.predictions)
        else patch_files(Path(place))
        for name, model in study.recorded.items()
    }


def _is_among(key: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(key, pattern) for pattern in patterns)


def _items(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """Yield the settings under one key.

    In the key, a `/` ends a name that the user chose, since such a name may hold dots.
    """
    if (value is None and _is_among(key, _NULLABLE)) or _is_among(key, _AS_JSON):
        value = json.dumps(value, sort_keys=True, ensure_ascii=False)
    if isinstance(value, Path | None) or _is_among(key, _INCIDENTAL):
        return
    if key in _BY_NAME:
        value = {f"{name}/": section for name, section in value.items()}
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _items(f"{key}{name}" if key.endswith("/") else f"{key}.{name}", inner)
    elif _is_among(key, _HASHED):
        yield key, digest(value)
    elif _is_among(key, _PLACES):
        yield key, digest(re.sub(r"//[^/@]*@", "//", value)) if is_address(value) else "a folder"
    elif _is_among(key, _RATERS):
        yield key, str(len(value))
    elif isinstance(value, list):
        if words := list(map(str, value)):
            yield key, ", ".join(words if key.endswith(_ORDERED) else sorted(set(words)))
    elif isinstance(value, bool):
        yield key, str(value).lower()
    else:
        yield key, str(getattr(value, "pattern", value))
