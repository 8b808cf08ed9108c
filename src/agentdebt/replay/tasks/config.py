"""The keys that choose a project's releases, and a sample of its tasks."""

import re
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from agentdebt.core.config.section import Section, Seed, StudyPath, short_for
from agentdebt.core.rating.config import Size


class Releases(Section):
    """Which tags are releases. By default they are
    [the first final tag of each major.minor](../method/tasks.md#releases)."""

    patch: bool = False
    """Takes every final version, patch releases too."""
    pattern: re.Pattern[str] | None = None
    """Takes only tags whose whole name matches. Its groups, if it has any, are the version."""
    tags: list[str] | None = Field(default=None, min_length=1)
    """Takes these tags, in this order. It cannot be combined with another key."""
    file: StudyPath | None = None
    """The path of SQuaD's `release_data.csv`, to take only the tags that it lists."""
    repo: str | None = None
    """What that file calls the project, as `owner#repo`."""

    @field_validator("pattern", mode="before")
    @classmethod
    def _compile(cls, pattern: Any) -> Any:
        try:
            return re.compile(pattern) if isinstance(pattern, str) else pattern
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"this is no regular expression ({error}); correct it") from None

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.tags and (self.patch or self.pattern or self.file):
            raise ValueError("`tags` lists the releases in full; remove it, or the other keys")
        if self.tags and len(set(self.tags)) < len(self.tags):
            raise ValueError("`tags` names a tag twice; remove one")
        if bool(self.file) != bool(self.repo):
            raise ValueError("give both `file`, SQuaD's table of releases, and `repo`")
        return self


class Sample(Section):
    """Draws [a sample](../method/sampling.md). Give `issues`, `repositories` or both."""

    issues: Annotated[Size | None, short_for("size")] = None
    """How many tasks to draw. A plain number is short for its `size`."""
    repositories: Annotated[Size | None, short_for("size")] = None
    """How many projects to draw. A plain number is short for its `size`."""
    seed: Seed = 1
    """The seed of the draw: the same seed gives the same sample."""

    @model_validator(mode="after")
    def _require_a_size(self) -> Self:
        if not (self.issues or self.repositories):
            raise ValueError("say how many to draw, with `issues`, `repositories` or both")
        return self
