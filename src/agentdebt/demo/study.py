"""Synthetic projects with their issues, and three scripted models' predictions for them."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from agentdebt.core.git.synthetic import SYNTHETIC_MARKER
from agentdebt.demo.code import Codebase, Insertion, Place, planned_methods
from agentdebt.demo.domains import DOMAINS, MODELS, Domain
from agentdebt.demo.fixes import Bug, predictions
from agentdebt.demo.history import DemoHistory
from agentdebt.demo.poms import poms
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.verification.verdicts import PASSES

_FIRST_METHODS = 30
_FIXES_PER_RELEASE = 4
_FIRST_REWORDING = 4  # From this release on, each rewords the oldest fix that is as it was written.


class PlantedVerdict(NamedTuple):
    """What verification should find for one patch."""

    project: str
    issue: str
    model: str
    verdict: str


def generate(
    folder: Path, seed: int, domains: Sequence[Domain] = DOMAINS, releases: int = 6
) -> list[PlantedVerdict]:
    """Write each project's repository and issues, and each model's predictions.

    The files are `{project}.git`, `{project}.jsonl` and `{model}.jsonl`. The result has the verdict
    that is planted for each patch.
    """
    folder.mkdir(parents=True, exist_ok=True)
    projects = [_SyntheticProject(domain, Random(f"{seed} {domain.name}")) for domain in domains]
    for project in projects:
        project.develop(releases)
        project.write(folder)
    for model in MODELS:
        rows = (row for project in projects for row in project.predictions[model])
        _write_lines(folder / f"{model}.jsonl", rows)
    return [planted for project in projects for planted in project.planted]


class _SyntheticProject:
    def __init__(self, domain: Domain, random: Random) -> None:
        self._domain, self._random = domain, random
        self._planned = planned_methods(domain, random)
        methods = {self._planned.pop(): Insertion() for _ in range(_FIRST_METHODS)}
        self._code = Codebase(domain, methods)
        self._history = DemoHistory()
        self._issues: list[dict[str, Any]] = []
        self._fixed: list[Place] = []
        self.predictions: dict[str, list[dict[str, Any]]] = {model: [] for model in MODELS}
        self.planted: list[PlantedVerdict] = []

    def develop(self, releases: int) -> None:
        notice = "A program generated this project, its history and its issues. None is real.\n"
        files = self._code.files() | poms(self._domain) | {SYNTHETIC_MARKER: notice}
        self._history.commit("Import the first version", files)
        self._tag("1.0.0")
        for minor in range(1, releases):
            for position in range(_FIXES_PER_RELEASE):
                self._add_feature()
                self._fix(branching=position % 2 == 0)
            if minor >= _FIRST_REWORDING:
                self._reword(self._fixed.pop(0))
            self._tag(f"1.{minor}.0-RC1")
            self._history.commit(f"Release 1.{minor}", {"VERSION": f"1.{minor}.0\n"})
            self._tag(f"1.{minor}.0")
        if self._domain.issues != "swe-bench":  # Issues that cannot become tasks.
            self._open(
                "The project's logo is blurred", "(Synthetic issue.) Closed without a commit."
            )
            key = self._open("The README lacks a description", "(Synthetic issue.) Please add one.")
            self._history.commit(f"Describe the project ({key})", {"README.md": notice})
        self._add_feature()
        self._tag(f"1.{releases - 1}.1")

    def write(self, folder: Path) -> None:
        commits = self._history.write(folder / f"{self._domain.name}.git")
        for issue in self._issues:
            if "fix_commit" in issue:
                fix = issue["fix_commit"]
                issue.update(base_commit=commits[fix - 1], fix_commit=commits[fix])
        _write_lines(folder / f"{self._domain.name}.jsonl", self._issues)

    def _add_feature(self) -> None:
        places = [self._planned.pop() for _ in range(self._random.randint(1, 3)) if self._planned]
        for place in places:
            self._code = self._code.edited(place, Insertion())
        names = ", ".join(place.method_name for place in places)
        self._history.commit(f"Add {names}", self._code.files())

    def _fix(self, branching: bool) -> None:
        bug = Bug.draw(self._unfixed_method(), branching, self._random)
        key = self._open(bug.title, bug.description)
        project, issue = self._domain.name, key.removeprefix("#")
        self.planted.append(PlantedVerdict(project, issue, HUMAN, bug.verdict(PASSES)))
        for model, patch in predictions(self._code, bug, self._random).items():
            row = {"instance_id": issue, "project": project, "model_name_or_path": model}
            self.predictions[model].append(row | {"model_patch": patch.text})
            self.planted.append(PlantedVerdict(project, issue, model, patch.verdict))
        fix = bug.fix(branching)
        if fix.test and self._domain.issues == "jira":  # A fix in two commits.
            untested = self._code.edited(bug.place, fix._replace(test=""))
            self._history.commit(f"{key}: bound {bug.place.method_name}", untested.files())
            self._history.commit("Note the fix in the changelog", {"CHANGES": f"{bug.title}\n"})
        self._code = self._code.edited(bug.place, fix)
        self._fixed.append(bug.place)
        position = self._history.commit(f"Fix {key}: {bug.title}", self._code.files())
        if self._domain.issues == "swe-bench":
            self._issues[-1]["fix_commit"] = position

    def _reword(self, place: Place) -> None:
        """Change a fix's own line, which conflicts with any model's code in its place."""
        self._code = self._code.reworded(place)
        self._history.commit(f"Reword the bound of {place.method_name}", self._code.files())

    def _unfixed_method(self) -> Place:
        unfixed = [place for place, edit in self._code.methods.items() if edit == Insertion()]
        return self._random.choice(unfixed)

    def _open(self, title: str, description: str) -> str:
        """Open an issue, and return its key as commit messages spell it."""
        name, number = self._domain.name, len(self._issues) + 1
        spellings = {"jira": f"{name.upper()}-{number}", "github": f"#{number}"}
        key = spellings.get(self._domain.issues, f"example__{name}-{number}")
        if self._domain.issues in spellings:
            issue = {"key": key.removeprefix("#"), "title": title, "description": description}
        else:
            issue = {"instance_id": key, "problem_statement": f"{title}\n{description}"}
        self._issues.append(issue | {"type": "Bug", "created": self._history.now.isoformat()})
        return key

    def _tag(self, version: str) -> None:
        name = self._domain.tag.format(version)
        self._history.tag(name.replace(".", "_") if "_" in self._domain.tag else name)


def _write_lines(file: Path, rows: Iterable[dict[str, Any]]) -> None:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
