"""A page for each case."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache
from os.path import relpath
from pathlib import Path
from typing import NamedTuple

from agentdebt.code.analyzers.catalogue import labels_of
from agentdebt.code.languages.outline import LEVELS
from agentdebt.core.pages.diffs import Diff
from agentdebt.core.pages.render import write
from agentdebt.core.report import numbers
from agentdebt.core.runtime.progress import counting
from agentdebt.core.tables.frames import find, index_from
from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.cases import wording
from agentdebt.replay.cases.contents import Case, Contents
from agentdebt.replay.cases.measures import measures
from agentdebt.replay.cases.project import Findings, ProjectCases, open_project
from agentdebt.replay.cases.scores import scorings
from agentdebt.replay.tables.answers import DIFFERENCES, LEFT_OUT

FOLDER = "cases/pages"


class _Side(NamedTuple):
    author: str
    patch: Row
    faults: list[str]  # of the files that it changes
    verdict: Row | None
    diff: Diff | None
    findings: dict[str, Findings]  # by analyzer


class CasePages:
    """The writer of some cases' pages, which link to each other and otherwise to the explorer."""

    def __init__(self, results: Path, contents: Contents, cases: Collection[Case]) -> None:
        self._results, self._contents, self._cases = results, contents, set(cases)
        self._left_out = _read_left_out(results, self._cases)
        self._side = lru_cache(2)(
            self._read_side
        )  # The human's stays while an issue's models pass.

    def write_all(self, roles: Mapping[str, Mapping[str, list[str]]]) -> bool:
        """Write a run's pages, and return whether a project is synthetic. `roles` is by project."""
        (self._results / FOLDER).mkdir(parents=True, exist_ok=True)
        by_project, synthetic = defaultdict(list), False
        for case in sorted(self._cases):
            by_project[case.project].append(case)
        with counting("case pages written", len(self._cases)) as count:
            for name, own in roles.items():
                issues = {case.issue for case in by_project[name]}
                with open_project(self._results, name, own, issues) as project:
                    synthetic |= project.is_synthetic
                    for case in by_project[name]:
                        page = self._results / FOLDER / name / case.issue / f"{case.model}.html"
                        self.write(project, case, page)
                        count.done += 1
        return synthetic

    def write(self, project: ProjectCases, case: Case, page: Path) -> None:
        """Write one case's page."""
        contents = self._contents.in_language(project.language)
        others = {
            model: project.verdict(case.issue, model)["verdict"] if contents.verdicts else None
            for model in contents.models
        }
        write(
            page,
            "agentdebt.replay.cases",
            "case.html",
            case=case,
            issue=project.issue(case.issue),
            sides=[self._side(project, case.issue, author) for author in (HUMAN, case.model)],
            left_out=self._why_left_out(project, case),
            measures=measures(project, case, contents.metrics),
            labels=labels_of(metric for metric in contents.metrics if not metric.term),
            scorings=list(scorings(project, case)),
            models=others,
            beside={model for model in others if case._replace(model=model) in self._cases},
            top=relpath(self._results, page.parent),
            # A page on request waits for the explorer, but not for the report.
            has_report=page.is_relative_to(self._results / FOLDER),
            synthetic=project.is_synthetic,
            wording=wording,
            numbers=numbers,
            LEVELS=LEVELS,
        )

    def _why_left_out(self, project: ProjectCases, case: Case) -> str | None:
        """Return why the answers do not count a case, or None if they do."""
        if case in self._left_out:
            reason = self._left_out[case]
            return reason and LEFT_OUT[reason]
        if self._contents.is_repetition(case.model):
            return "it is a later repetition, and they take each model's first"
        if not project.task(case.issue)["weight"]:
            return "the task is not in the sample of issues"
        for author in (case.model, HUMAN):
            if (status := project.patch(case.issue, author)["status"]) != "applied":
                return f"{wording.patch_of(author)} {wording.STATUSES[status][1]}"
        return "no primary metric has a value for both patches"

    def _read_side(self, project: ProjectCases, issue: str, author: str) -> _Side:
        finders = self._contents.in_language(project.language).finders
        return _Side(
            author,
            project.patch(issue, author),
            [wording.fault_of(author, file) for file in project.unparsable(issue, author)],
            project.verdict(issue, author) if self._contents.verdicts else None,
            project.diff(issue, author),
            {name: project.findings(issue, author, name) for name in finders},
        )


def _read_left_out(results: Path, cases: Collection[Case]) -> dict[Case, str | None]:
    """Return the column `left_out` of the table of differences, for the cases that it has."""
    wanted, found = index_from(Case._fields, cases), {}
    for rows in DIFFERENCES.batches(results / DIFFERENCES.path, [*Case._fields, "left_out"]):
        for *case, reason in rows[find(wanted, rows) >= 0].itertuples(index=False):
            found[Case(*case)] = reason if isinstance(reason, str) else None
    return found
