"""The keys that name an issue tracker."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from agentdebt.core.config.github import GITHUB_API, GitHubName
from agentdebt.core.config.section import Section, Site, Variable


class Jira(Section):
    """See [Trackers](trackers.md)."""

    jira: Site
    """The site, up to `/browse`."""
    key: str
    """The project's key: `CLI` for `CLI-12`."""
    deployment: Literal["server", "cloud"] | None = None
    """Data Center is `server`. Without it, whichever search answers."""
    token_env: Variable | None = None
    """Holds a personal access token, or Cloud's API token."""
    email: str | None = None
    """On Cloud, the account that owns the API token."""
    security_levels: list[str] = Field(default=[])
    """The levels whose [restricted issues](trackers.md#restricted-issues) may become tasks."""

    @property
    def source(self) -> str:
        """What the ledger knows these issues by."""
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
    """See [Trackers](trackers.md)."""

    github: GitHubName
    """The repository."""
    api: Site = GITHUB_API
    """For Enterprise Server, `https://HOST/api/v3`."""
    token_env: Variable | None = None
    """Holds a token. Without it, `GITHUB_TOKEN` is used for api.github.com, if it is set."""

    @property
    def source(self) -> str:
        """What the ledger knows these issues by."""
        return f"{self.api}/repos/{self.github.lower()}"
