"""The `field` section of a study file."""

import re
import zlib
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from agentdebt.core.config.github import GITHUB_API, GitHubName
from agentdebt.core.config.section import (
    ONE_OR_MANY,
    AddressOrPath,
    DateOrder,
    Day,
    Name,
    Section,
    Seed,
    Site,
    StudyPath,
    Variable,
    is_address,
)
from agentdebt.core.llm.config import AskedModel
from agentdebt.core.rating.config import Audit

# Later revisions hold another corpus.
AIDEV = (
    "https://huggingface.co/datasets/hao-li/AIDev/resolve/68ed5f4b80d27a9e057fc57567f38bd322ac73ec"
)
# The cohorts that are no single agent's.
HUMAN, UNLABELLED, MIXED = "human", "unlabelled", "mixed"
BOT, BUNDLE = NOT_COMPARED = "bot", "bundle"

_GITHUB = "https://github.com"
_OFF = ("false", "no", "off")
_SHARES = 32
_DIFF_CHARACTERS = 120_000
_ON_GITHUB = re.compile(r"(?:[a-z]+://)?(?:[^/@]*@)?github\.com[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?")


def _switch(word: str, meaning: str) -> BeforeValidator:
    """`word` stands for a usual value, and `false` for none."""
    usual = dict.fromkeys((word, "true", "yes", "on"), meaning) | dict.fromkeys(_OFF)
    return BeforeValidator(lambda given: usual.get(str(given).lower(), given))


def is_in_share(github: str, part: dict[str, Any]) -> bool:
    return bool(zlib.crc32(github.encode()) % part["shares"] == part["share"])


Words = Annotated[list[Annotated[str, Field(min_length=1)]], ONE_OR_MANY]


class Signs(Section):
    """What [shows that an agent wrote a pull request](../method/field.md#provenance). Letter case
    does not count."""

    login: Words = []
    """The accounts that open it."""
    label: Words = []
    """Its labels."""
    branch: Words = []
    """How its branch's name starts."""
    author: Words = []
    """Parts of `Name <address>`, as a commit's author or co-author."""


class NamedRepository(Section):
    """An address or a path alone stands for `repository`."""

    repository: AddressOrPath
    """What to clone, or a full clone, which is only read. `github` may stand in for it."""
    github: GitHubName | None = None
    """Needed with `api` or `aidev`, unless the address says it."""
    branch: str | None = None
    """Replaces the default branch."""

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, given: Any) -> Any:
        keys = {"repository": given} if isinstance(given, str) else given
        if not isinstance(keys, dict):
            return given
        if "repository" not in keys and isinstance(keys.get("github"), str):
            return keys | {"repository": f"{_GITHUB}/{keys['github'].removeprefix(f'{_GITHUB}/')}"}
        found = _ON_GITHUB.fullmatch(str(keys.get("repository")))
        return {"github": found[1]} | keys if found else keys


class MeasurementKeys(Section):
    """The keys that decide what is measured. The others bear only on the analysis."""

    aidev: Annotated[AddressOrPath | None, _switch("pinned", AIDEV)] = None
    """`pinned`, for revision `68ed5f4` of `hao-li/AIDev`; or where its tables are."""
    date_order: DateOrder | None = None
    """If a spreadsheet has made the dates of AIDev's tables ambiguous."""
    clones: Annotated[AddressOrPath | None, _switch("github", _GITHUB)] = None
    """For all of AIDev's repositories: `github`, or a place with each under `OWNER/NAME`."""
    api: Annotated[Site | None, _switch("github", GITHUB_API)] = None
    """`github`, or an Enterprise server's API, to fetch pull requests from."""
    token_env: Variable | None = None
    """Holds a token. Without it, `GITHUB_TOKEN` is used for api.github.com, if it is set."""
    agents: dict[Name, Signs] = {}
    """More agents, or more signs of a known one."""
    since: Day = date(2024, 12, 1)
    """The first day (UTC) on which a pull request is opened; in git alone, merged. `null` for
    any."""
    until: Day = None
    """The last such day."""
    observed: Day = None
    """The day on whose start the histories are [known to be
    complete](../method/field.md#after-the-merge)."""
    window: int = Field(default=90, gt=0, le=3650)
    """The days after a merge that are followed."""

    @field_validator("agents")
    @classmethod
    def _reserve_cohorts(cls, agents: dict[str, Signs]) -> dict[str, Signs]:
        for name in agents:
            if name.lower() in (HUMAN, UNLABELLED, MIXED, *NOT_COMPARED):
                raise ValueError(f"the cohort `{name}` is reserved; choose another name")
        return agents

    @field_validator("observed")
    @classmethod
    def _refuse_the_future(cls, day: date | None) -> date | None:
        if day and day > date.today():
            raise ValueError("this day is still to come, so no history reaches it; correct it")
        return day

    def pulls_of(self, github: str | None) -> str:
        """What the ledger knows a repository's pull requests by; or those of all AIDev's."""
        return f"{self.api}/repos/{(github or '*').lower()}/pulls"

    def clone_of(self, github: str) -> str | None:
        """Of one of AIDev's repositories, by its name in lower case."""
        if self.clones and is_address(self.clones):
            return f"{self.clones.rstrip('/')}/{github}"
        return str(self._in_clones[github]) if github in self._in_clones else None

    @cached_property
    def _in_clones(self) -> dict[str, Path]:
        if not self.clones or is_address(self.clones):
            return {}
        found = Path(self.clones).glob("*/*/")
        return {f"{own.parent.name}/{own.name}".lower().removesuffix(".git"): own for own in found}


class Judge(AskedModel):
    """A model that [decides the pairs](../method/pairs.md#by-a-judge)."""

    sample: Literal["matched", "all"] = "matched"
    """The pull requests that have a partner, or all of the compared cohorts."""
    repetitions: int = Field(default=1, ge=1, le=100)
    """The first is analysed; the others show how often a state changes."""
    characters: int = Field(default=_DIFF_CHARACTERS, gt=0)
    """The most that is shown of a diff."""


class PairCalibration(Audit):
    """Raters check [the pairs](../method/pairs.md#calibration)."""

    size: int | None = Field(default=25, gt=0)
    """How many pull requests to draw, unless `confidence` or `margin` is given."""
    labels: StudyPath = Field(default=Path("pair-labels"), validate_default=True)
    """The folder of the filled sheets, which is only read. It must lie outside `results/`."""


class FieldStudy(MeasurementKeys):
    """See [the Field study](../method/field.md). Give `repositories`, `aidev` or both."""

    repositories: dict[Name, NamedRepository] = {}
    """Those whose pull requests are studied."""
    baseline: Annotated[int | None, Field(gt=0)] = 20
    """The most baseline pull requests from one repository; `null` for all."""
    seed: Seed = 1
    """Decides the baseline's draw and the bootstrap."""
    judge: Judge | None = None
    """Without it, only rules decide the pairs."""
    calibration: PairCalibration | None = None
    """People rate a sample of the pairs; `{}` takes the defaults."""

    @property
    def asked(self) -> dict[str, Judge]:
        """Every model that costs, by its place in this section."""
        return {"judge": self.judge} if self.judge else {}

    @property
    def shown_characters(self) -> int | None:
        """Of each diff, to the judge and to raters. None if neither looks."""
        if self.judge:
            return self.judge.characters
        return _DIFF_CHARACTERS if self.calibration else None

    @property
    def reference(self) -> str:
        """The cohort with which agents are compared. Git alone cannot show that one is human."""
        return UNLABELLED if self.repositories and not self.api else HUMAN

    @property
    def sources(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(MeasurementKeys.model_fields))

    @cached_property
    def parts(self) -> dict[str, dict[str, Any]]:
        """A job for each repository. All of AIDev's are shared out, if they are cloned."""
        named = {name: own.model_dump() | {"name": name} for name, own in self.repositories.items()}
        shares = _SHARES if self.clones else 1
        return named or {f"aidev-{n + 1}": {"share": n, "shares": shares} for n in range(shares)}

    def local_clones(self, part: str) -> list[Path]:
        if own := self.repositories.get(part):
            return [] if is_address(own.repository) else [Path(own.repository)]
        share = self.parts[part]
        return sorted(own for name, own in self._in_clones.items() if is_in_share(name, share))

    def fetched_for(self, part: str) -> list[str]:
        """What `agentdebt refresh` renews of it. AIDev's repositories are renewed all at once."""
        own = self.repositories.get(part)
        place = own.repository if own else self.clones
        pulls = self.pulls_of(own.github if own else None) if self.api else None
        return [source for source in (place, pulls) if source and is_address(source)]

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if not (self.repositories or self.aidev):
            raise ValueError("say what to study, with `repositories`, `aidev` or both")
        if self.repositories and self.clones:
            raise ValueError("`clones` is for all of AIDev; remove it, or `repositories`")
        if self.token_env and not self.api:
            raise ValueError("`token_env` is for GitHub's API; add `api: github`")
        if self.since and self.until and self.until < self.since:
            raise ValueError(f"`until` is before `since`, which is {self.since}; correct either")
        seen: dict[str, str] = {}
        for name, own in self.repositories.items():
            if (self.api or self.aidev) and not own.github:
                raise ValueError(f"say what GitHub calls `{name}`, as in `github: OWNER/NAME`")
            for identity in (name.lower(), (own.github or name).lower()):
                if seen.setdefault(identity, name) != name:
                    raise ValueError(f"`{name}` repeats `{seen[identity]}`; remove one")
        return self
