"""The keys of a project of the Replay study, and those that divide its work into jobs."""

import re
from typing import Annotated

from pydantic import Field

from agentdebt.code.builds.config import BuildKeys
from agentdebt.code.config import LanguageName, RoleGlobs
from agentdebt.core.config.section import AddressOrPath, Section, chosen_by_key
from agentdebt.replay.issues.config import TRACKERS, TrackerKeys
from agentdebt.replay.issues.files.config import IssuesFile
from agentdebt.replay.tasks.config import Releases

_USAGES = ["`file: PATH`", *(f"`{keys.usage}`" for keys in TRACKERS.values())]
_ONE_SOURCE = chosen_by_key(
    {"file": IssuesFile} | TRACKERS,
    f"give exactly one of {', '.join(_USAGES[:-1])} and {_USAGES[-1]}",
)


class Project(Section):
    repository: AddressOrPath
    """An address to clone, or the path of a full clone, bare or not, which is never written to. Its
    `HEAD` is the mainline."""
    issues: Annotated[IssuesFile | TrackerKeys, _ONE_SOURCE]
    """Where the issues come from: a file or a tracker."""
    language: LanguageName | None = None
    """The language that is studied. By default, it is that of most bytes of its source."""
    releases: Releases = Releases()
    """Which tags are releases."""
    roles: RoleGlobs = RoleGlobs()
    """Globs that set the role of some files, in place of the rule."""
    build: BuildKeys = BuildKeys()
    """How it is compiled and tested, if not by Maven with the JDK that its build asks for."""

    @property
    def own_names(self) -> list[str]:
        """Return the names by which commit messages may call the project, as in `name#12`."""
        places = (getattr(self.issues, key, None) for key in ("github", "repo"))
        paths = (
            place.removesuffix(".git").rstrip("/") for place in (self.repository, *places) if place
        )
        return sorted({re.split("[/#:]", path)[-1] for path in paths})


class Batches(Section):
    """How a large study's attempts and scans are grouped into
    [batches](../how-to/cluster.md#batches). This changes no result."""

    above: int = Field(default=5000, ge=0)
    """A study with more tasks than this is run in batches."""
    attempts: int = Field(default=200, gt=0)
    """The most attempts in a job."""
    at_once: int = Field(default=8, gt=0)
    """How many of a job's attempts run at a time."""
    scans: int = Field(default=100, gt=0)
    """The most tasks in a job of one whole-repository tool."""
    verification_jobs: int = Field(default=2, gt=0, le=1000)
    """How many jobs share the compiling and testing of one project, in a study of any size."""
