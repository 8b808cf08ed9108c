"""The registry of issue trackers: the keys of each, and the class that reads it."""

import re
from typing import ClassVar, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from agentdebt.core.config.github import GITHUB_API, GitHubName
from agentdebt.core.config.section import Section, Site, Variable


class Jira(Section):
    """A project's issues in Jira. See [Trackers](trackers.md)."""

    usage: ClassVar = "jira: ADDRESS"
    reader: ClassVar = "agentdebt.replay.issues.jira_tracker:JiraTracker"

    jira: Site
    """The site's address, without `/browse`."""
    key: str
    """The project's key: `CLI` for `CLI-12`."""
    deployment: Literal["server", "cloud"] | None = None
    """The kind of Jira; Data Center is `server`. Without it, both kinds are tried."""
    token_env: Variable | None = None
    """Holds a personal access token, or Cloud's API token."""
    email: str | None = None
    """On Cloud, the account that owns the API token."""
    security_levels: list[str] = Field(default=[])
    """The levels whose [restricted issues](trackers.md#restricted-issues) may become tasks."""

    @property
    def source(self) -> str:
        """The name under which the ledger keeps these issues."""
        return f"{self.jira}/projects/{self.key}"

    @field_validator("key")
    @classmethod
    def _check_key(cls, key: str) -> str:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", key):
            raise ValueError("give the project's key alone, such as CLI for the issue CLI-12")
        return key.upper()

    @model_validator(mode="after")
    def _pair_email_with_token(self) -> Self:
        if self.email and not self.token_env:
            raise ValueError("`email` goes with an API token; add `token_env`")
        return self


class GitHub(Section):
    """A repository's issues on GitHub. See [Trackers](trackers.md)."""

    usage: ClassVar = "github: OWNER/NAME"
    reader: ClassVar = "agentdebt.replay.issues.github_tracker:GitHubTracker"

    github: GitHubName
    """The repository."""
    api: Site = GITHUB_API
    """The API's address. For Enterprise Server, it is `https://HOST/api/v3`."""
    token_env: Variable | None = None
    """Holds a token. Without it, `GITHUB_TOKEN` is used for api.github.com, if it is set."""

    @property
    def source(self) -> str:
        """The name under which the ledger keeps these issues."""
        return f"{self.api}/repos/{self.github.lower()}"


# Each has `usage`, which starts with the key that chooses it; `source`; and `reader`, the import
# path of a `tracker.Tracker`. Every job reads this module, which therefore imports no reader.
TrackerKeys = Jira | GitHub
TRACKERS = {keys.usage.partition(":")[0]: keys for keys in get_args(TrackerKeys)}
