"""The versions of the tools that a study uses. Nothing is installed or started to learn them."""

from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name

import agentdebt
from agentdebt.code.analyzers.config import AnalyzerKeys, BroughtKeys
from agentdebt.code.analyzers.registry import ANALYZERS, SCANNERS
from agentdebt.code.analyzers.scanners.loading import open_tool
from agentdebt.code.builds.config import JDKS
from agentdebt.code.languages.registry import LANGUAGES, key_of
from agentdebt.core.runtime import tools
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.agent import pinned_agent
from agentdebt.study.protocol.digests import digest, file_digest
from agentdebt.study.schema import Study

NOT_FOUND = "not found"

_LIBRARIES = ("tree-sitter", "tree-sitter-java", "numpy", "pandas", "scipy", "statsmodels")
OF_REVIEW = ("scikit-learn", "sacrebleu", "rouge-score")
OF_BUILDS = ("maven", *(f"jdk-{release}" for release in JDKS))
_BUILD_TOOLS = {"java": OF_BUILDS}  # by the language whose patches they verify


def versions(study: Study) -> dict[str, str]:
    """Return the version of agentdebt and of each library, tool and agent that the study uses."""
    found = {"agentdebt": f"{version('agentdebt')} (code {_own_code()})"}
    found |= {name: version(name) for name in _LIBRARIES}
    found |= {name: version(name) for name in OF_REVIEW if study.review}
    grammars = {_grammar_of(key): version(_grammar_of(key)) for key in map(key_of, LANGUAGES)}
    for name in study.field_analyzers:  # Under names of their own, since Replay's go by language.
        used = grammars | analyzer_versions(name, study.keys_of(name))
        found |= {f"field.debt.{tool}": own for tool, own in used.items()}
    if not study.projects:
        return found
    found |= grammars
    for name, section in study.analyzer_keys.items():
        found |= analyzer_versions(name, section)
    found |= {"ruff": version("ruff")} if study.verify else {}  # It stands in for a compiler.
    for name in OF_BUILDS if study.verify else ():
        found |= tools.pinned_in(WORKFLOW / f"envs/{name}.yaml", name)
    return found | {name: pinned_agent(name).version for name in study.pinned_agents}


def tools_of(language: str) -> set[str]:
    """Return the tools that only projects in this language use, its analyzers aside."""
    return {_grammar_of(language), *_BUILD_TOOLS.get(language, ())}


def _grammar_of(language: str) -> str:
    return f"tree-sitter-{language}"


def analyzer_versions(name: str, section: AnalyzerKeys) -> dict[str, str]:
    """Return the versions of an analyzer's tools. A built-in one has none."""
    if isinstance(section, BroughtKeys):
        return {name: _brought(name, section)}
    if name in SCANNERS:
        return dict(resolve_name(SCANNERS[name].scanner)(section.model_dump()).versions)
    if package := ANALYZERS[name].package:
        return {name: version(package)}
    environment = ANALYZERS[name].environment
    return tools.pinned_in(environment, name) if environment else {}


def _own_code() -> str:
    """Hash agentdebt's code and its tools' pins, since a checkout changes under one version number.

    A wheel of the same code gives the same hash.
    """
    package = Path(agentdebt.__file__).parent
    files = {*package.rglob("*.py"), *package.rglob("*.java")}
    files |= {WORKFLOW / "Snakefile", *WORKFLOW.glob("rules/**/*.smk")}
    files |= set(WORKFLOW.glob("scripts/**/*.py"))
    files |= {*WORKFLOW.glob("envs/*.yaml"), *WORKFLOW.glob("envs/*.lock")}
    return digest(sorted(map(file_digest, files)))


def _brought(name: str, section: BroughtKeys) -> str:
    if section.exports:
        return "the user's exports"
    try:
        return f"the user's copy ({digest(open_tool(name, section.model_dump()).settings)})"
    except UserError:  # A run says so where it would call the tool.
        return NOT_FOUND
