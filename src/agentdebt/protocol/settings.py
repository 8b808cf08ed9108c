"""The settings that can change a result. A new key of the study file is one, unless named here."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, get_args

from agentdebt.config.analyzers import AnalyzerName
from agentdebt.config.bundled import WORKFLOW
from agentdebt.config.schema import Study
from agentdebt.protocol.digests import digest

# Labels, money, patience, places and access. What comes from a project's places is in the sample.
# The protocol is Replay's, on which `field` and `review` have no bearing.
_INCIDENTAL = (
    *("title", "budget", "attempts.patience", "sonarqube.server", "sonarqube.token_env"),
    *("batches", "archive", "field", "review"),
    *(f"models.*/{key}" for key in ("endpoint", "serve", "api_key_env", "prices")),
    "projects.*/repository",
    *(f"projects.*/issues.{key}" for key in ("file", "api", "deployment", "token_env", "email")),
)
_ORDERED = "releases.tags"


def settings(study: Study) -> dict[str, str]:
    """With their defaults, by their place in the study file. No path is among them."""
    unused = set(get_args(AnalyzerName)) - set(study.analyzers)
    unused |= set() if study.live else {"attempts", "repetitions"}
    brought = {name: {"command", "contents"} for name in study.scanners}  # these are tools
    given = study.model_dump(exclude=brought | dict.fromkeys(unused, True))
    given["cutoff"] = study.cutoff or "none"
    for model in given["models"].values():
        if "command" in model:  # It may hold a secret.
            model["command"] = digest(model["command"])
    if audit := given.get("audit"):  # Their names are not for publication.
        audit["raters"] = len(audit["raters"])
    for group in ("projects", "models"):
        given |= {f"{group}.{name}/": section for name, section in given.pop(group).items()}
    items = (item for key in given for item in _items(key, given[key]))
    return dict(sorted((key.replace("/", "."), value) for key, value in items))


def defining_files(study: Study) -> dict[str, Path]:
    """The settings whose value is a file's content."""
    files = {"catalogue": WORKFLOW / "resources/metrics.csv"}
    if "pmd" in study.analyzers:
        files["pmd.ruleset"] = study.pmd.ruleset or WORKFLOW / "resources/pmd.xml"
    files |= {f"models.{name}.predictions": m.predictions for name, m in study.recorded.items()}
    return files | {f"squad.{name}": table for name, table in study.squad.tables.items()}


def _items(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """A `/` ends the name of a project or a model, which may hold dots."""
    if isinstance(value, Path | None) or any(fnmatchcase(key, glob) for glob in _INCIDENTAL):
        return
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _items(key + name if key.endswith("/") else f"{key}.{name}", inner)
    elif isinstance(value, list):
        if words := list(map(str, value)):
            yield key, ", ".join(words if key.endswith(_ORDERED) else sorted(set(words)))
    elif isinstance(value, bool):
        yield key, str(value).lower()
    else:
        yield key, str(getattr(value, "pattern", value))
