"""The keys of a project of the Replay study, and those that divide its work into jobs."""

import re
from typing import Annotated

from pydantic import Field

from agentdebt.code.config import RoleGlobs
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
    """What to clone, or a full clone, bare or not. Its `HEAD` is the mainline. It is only read."""
    issues: Annotated[IssuesFile | TrackerKeys, _ONE_SOURCE]
    """A file or a tracker."""
    releases: Releases = Releases()
    """Which tags are releases."""
    roles: RoleGlobs = RoleGlobs()
    """Paths whose role is your choice."""

    @property
    def own_names(self) -> list[str]:
        """What its commit messages may call it, as in `owner/name#12`."""
        places = (getattr(self.issues, key, None) for key in ("github", "repo"))
        paths = (
            place.removesuffix(".git").rstrip("/") for place in (self.repository, *places) if place
        )
        return sorted({re.split("[/#:]", path)[-1] for path in paths})


class Batches(Section):
    """[Batches](../how-to/cluster.md#batches) change no result."""

    above: int = Field(default=5000, ge=0)
    """The study's number of tasks beyond which there are batches."""
    attempts: int = Field(default=200, gt=0)
    """The most attempts in a job."""
    at_once: int = Field(default=8, gt=0)
    """How many of a job's attempts run at a time."""
    scans: int = Field(default=100, gt=0)
    """The most tasks in a job of one whole-repository tool."""
