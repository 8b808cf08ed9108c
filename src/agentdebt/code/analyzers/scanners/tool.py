"""Where the reports on states come from: a scanner that is run, or a user's exports."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

from agentdebt.code.analyzers.report import Report
from agentdebt.code.sources import Source


class StateFiles(NamedTuple):
    """The Java files of one scope of a base, a patched base or a release."""

    project: str
    # `(issue,)` for a base, `(issue, model)` after a patch, `(tag,)` for a release.
    name: tuple[str, ...]
    is_release: bool
    scope: str
    tree: str  # the id of the git tree that holds just these files
    files: frozenset[Source]  # all parsable
    content: Callable[[str], bytes]  # by blob id


class Tool(Protocol):
    # Whether a file that a report does not mention was skipped.
    lists_files: bool

    @property
    def settings(self) -> Mapping[str, Any]:
        """As JSON. A run refuses to mix reports that were made under different ones."""
        ...

    def prepare(self) -> None:
        """Once, before the project's jobs."""
        ...

    def check(self) -> str:
        """What `agentdebt doctor` says of it; raises a `UserError` if a run would fail."""
        ...

    def report(self, state: StateFiles) -> Report:
        """In the tool's own names; raises a `ScanError` if there is none."""
        ...
