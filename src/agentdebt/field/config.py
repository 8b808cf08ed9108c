"""The `field` section of a study file."""

import re
import zlib
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from agentdebt.code.config import LanguageName, RoleGlobs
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
NO_AGENT = HUMAN, UNLABELLED, *NOT_COMPARED

_GITHUB = "https://github.com"
_OFF = ("false", "no", "off")
_SHARES = 32
_OF_SOURCE = {"language", "roles"}
_DIFF_CHARACTERS = 120_000
_ON_GITHUB = re.compile(r"(?:[a-z]+://)?(?:[^/@]*@)?github\.com[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?")


def _switch(word: str, meaning: str) -> BeforeValidator:
    """Return a validator by which `word` or `true` stands for `meaning`, and `false` for None."""
    usual = dict.fromkeys((word, "true", "yes", "on"), meaning) | dict.fromkeys(_OFF)
    return BeforeValidator(lambda given: usual.get(str(given).lower(), given))


def is_in_share(github: str, part: dict[str, Any]) -> bool:
    """Say whether a repository of AIDev falls into this job's share of them."""
    return bool(zlib.crc32(github.encode()) % part["shares"] == part["share"])


Words = Annotated[list[Annotated[str, Field(min_length=1)]], ONE_OR_MANY]


class Signs(Section):
    """The signs [that an agent wrote a pull request](../method/field.md#provenance). They are
    matched in any letter case."""

    login: Words = []
    """The accounts with which the agent opens pull requests."""
    label: Words = []
    """The labels that mark the agent's pull requests."""
    branch: Words = []
    """The prefixes of the agent's branch names."""
    author: Words = []
    """Parts of the `Name <address>` with which the agent is a commit's author or co-author."""


class NamedRepository(Section):
    """A repository to study. An address or a path alone is short for `repository`."""

    repository: AddressOrPath
    """An address to clone, or a full clone, which is only read. Optional if `github` is given."""
    github: GitHubName | None = None
    """Its `OWNER/NAME` at GitHub. `api` and `aidev` need it, unless the address holds it."""
    branch: str | None = None
    """The branch to study, in place of the default branch."""
    language: LanguageName | None = None
    """The language whose debt is measured. By default, it is that of most bytes of its source in
    the study's period."""
    roles: RoleGlobs = RoleGlobs()
    """Globs that set the role of some files for the measures of debt, in place of the rule."""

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
    """The keys that decide what is measured. Field's other keys affect only the analysis."""

    aidev: Annotated[AddressOrPath | None, _switch("pinned", AIDEV)] = None
    """The folder or address of AIDev's tables, or `pinned` for revision `68ed5f4` of
    `hao-li/AIDev`."""
    date_order: DateOrder | None = None
    """The order of day and month in AIDev's dates, if a spreadsheet has made it ambiguous."""
    clones: Annotated[AddressOrPath | None, _switch("github", _GITHUB)] = None
    """Where the histories of all of AIDev's repositories are: `github`, or a folder or address
    with each under `OWNER/NAME`."""
    api: Annotated[Site | None, _switch("github", GITHUB_API)] = None
    """The API to fetch pull requests from: `github`, or an Enterprise server's address."""
    token_env: Variable | None = None
    """The variable that holds the API's token. For api.github.com, the default is
    `GITHUB_TOKEN`, if that is set."""
    agents: dict[Name, Signs] = {}
    """More agents to recognise, or more signs of a known one."""
    since: Day = date(2024, 12, 1)
    """Study pull requests opened on or after this day (UTC). With git as the only source, the day
    of the merge counts. `null` sets no limit."""
    until: Day = None
    """Study pull requests opened (with git alone, merged) on or before this day."""
    observed: Day = None
    """The day up to whose start the histories are [known to be
    complete](../method/field.md#after-the-merge)."""
    window: int = Field(default=90, gt=0, le=3650)
    """For how many days after a merge churn, reverts and surviving lines are followed."""

    @field_validator("agents")
    @classmethod
    def _reserve_cohorts(cls, agents: dict[str, Signs]) -> dict[str, Signs]:
        for name in agents:
            if name.lower() in (MIXED, *NO_AGENT):
                raise ValueError(f"the cohort `{name}` is reserved; choose another name")
        return agents

    @field_validator("observed")
    @classmethod
    def _refuse_the_future(cls, day: date | None) -> date | None:
        if day and day > date.today():
            raise ValueError("this day is still to come, so no history reaches it; correct it")
        return day

    def pulls_of(self, github: str | None) -> str:
        """Return the ledger's id for a repository's pull requests; without one, for AIDev's."""
        return f"{self.api}/repos/{(github or '*').lower()}/pulls"

    def clone_of(self, github: str) -> str | None:
        """Return the address or path of an AIDev repository, given its name in lower case."""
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
    """What to judge: the pull requests that have a partner, or all of the compared cohorts."""
    repetitions: int = Field(default=1, ge=1, le=100)
    """How often each is judged. The first answer is analysed, and the others show its stability."""
    characters: int = Field(default=_DIFF_CHARACTERS, gt=0)
    """The most characters of a diff that the judge is shown."""


class PairCalibration(Audit):
    """A sample in which raters check [the pairs](../method/pairs.md#calibration)."""

    size: int | None = Field(default=25, gt=0)
    """How many pull requests to draw, unless `confidence` or `margin` is given."""
    labels: StudyPath = Field(default=Path("pair-labels"), validate_default=True)
    """The folder of the filled sheets, which is only read. It must lie outside `results/`."""


class FieldStudy(MeasurementKeys):
    """Settings of [the Field study](../method/field.md). Give `repositories`, `aidev` or both."""

    repositories: dict[Name, NamedRepository] = {}
    """The repositories whose pull requests are studied, each under a name of your choice."""
    debt: bool | list[Literal["syntax", "architecture", "pmd", "ruff"]] = True
    """The analyzers that [measure each change's debt](../method/field-debt.md). `true` takes those
    of these four that are among the study's `analyzers`, and `false` none."""
    baseline: Annotated[int | None, Field(gt=0)] = 20
    """The most baseline pull requests from one repository; `null` for all."""
    seed: Seed = 1
    """The seed of the baseline's draw and of the bootstrap."""
    judge: Judge | None = None
    """A model that judges the build-verify pairs. Without it, only rules decide them."""
    calibration: PairCalibration | None = None
    """People rate a sample of the pairs; `{}` takes the defaults."""

    @property
    def asked(self) -> dict[str, Judge]:
        """Return every model that is paid for, by its key in this section."""
        return {"judge": self.judge} if self.judge else {}

    @property
    def shown_characters(self) -> int | None:
        """Return how much of each diff the judge and raters see; None if there is neither."""
        if self.judge:
            return self.judge.characters
        return _DIFF_CHARACTERS if self.calibration else None

    @property
    def reference(self) -> str:
        """Return the cohort that agents are compared with.

        It is `unlabelled` if git is the only source, which cannot show that an author is human.
        """
        return UNLABELLED if self.repositories and not self.api else HUMAN

    @property
    def sources(self) -> dict[str, Any]:
        """Return the values of the keys that decide what is measured."""
        return self.model_dump(mode="json", include=set(MeasurementKeys.model_fields))

    @property
    def on_github(self) -> dict[str, str | None] | None:
        """Return each named repository's name at GitHub; None if AIDev's names are the study's."""
        return {name: own.github for name, own in self.repositories.items()} or None

    @cached_property
    def parts(self) -> dict[str, dict[str, Any]]:
        """Return the settings of each measuring job, by the job's name.

        Each named repository has a job. Without any, AIDev's repositories are split into shares if
        they are cloned, and otherwise go to one job.
        """
        named = {
            name: own.model_dump(exclude=_OF_SOURCE) | {"name": name}
            for name, own in self.repositories.items()
        }
        shares = _SHARES if self.clones else 1
        return named or {f"aidev-{n + 1}": {"share": n, "shares": shares} for n in range(shares)}

    def source_of(self, part: str) -> dict[str, Any]:
        """Return a part's `language` and `roles`, if it has any. Only its debt depends on them."""
        own = self.repositories.get(part)
        return own.model_dump(include=_OF_SOURCE) if own else {}

    def local_clones(self, part: str) -> list[Path]:
        """Return the clones on this machine that a part reads."""
        if own := self.repositories.get(part):
            return [] if is_address(own.repository) else [Path(own.repository)]
        share = self.parts[part]
        return sorted(own for name, own in self._in_clones.items() if is_in_share(name, share))

    def fetched_for(self, part: str) -> list[str]:
        """Return the sources of a part that `agentdebt refresh` has fetched again.

        AIDev's repositories are all refreshed at once.
        """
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
