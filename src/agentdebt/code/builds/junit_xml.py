"""Reading the JUnit XML that Surefire, Gradle, Ant, pytest and their like leave."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from agentdebt.code.builds.globs import matches
from agentdebt.code.builds.workbench import CannotJudgeError, Outcomes, group_of, name_of

_LARGEST_MB = 100
# What Gradle and JUnit call the failure of a class's set-up or teardown. Surefire gives it no
# name or the class's, and Ant puts the class's name under that of a suite.
_OF_THE_CLASS = "classMethod", "initializationError", "executionError"
_ANTS_SUITE = "junit.framework.TestSuite"


def read_reports(repository: Path, glob: str) -> Outcomes:
    """Return the results in all reports. A group whose tests were skipped is among the groups."""
    outcomes = Outcomes()
    for folder, _, names in os.walk(repository):
        for file in (Path(folder, name) for name in sorted(names)):
            path = str(file.relative_to(repository))
            for case in _cases_in(file, path) if matches(path, [glob]) else ():
                _note(case, outcomes)
    return outcomes


def _note(case: ElementTree.Element, outcomes: Outcomes) -> None:
    group, name = case.get("classname", ""), case.get("name", "")
    # Those of earlier tries are called `flakyFailure`, `rerunError` and so on.
    failures = case.findall("failure") + case.findall("error")
    if failures and group == _ANTS_SUITE:
        group = name
    test = name_of(group, "" if failures and name in (group, *_OF_THE_CLASS) else name)
    outcomes.groups.add(group_of(test))
    if failures:
        outcomes.record(test, failures[0].get("message") or failures[0].text or "it failed")
    elif name and case.find("skipped") is None and case.get("status") != "notrun":
        outcomes.record(test, None)


def _cases_in(report: Path, path: str) -> Iterator[ElementTree.Element]:
    """Return a report's tests. One that cannot be read may hold any result, so it ends the run."""
    try:
        status = report.lstat()
        # Some tools open their report first, and leave it empty if a test ends the process.
        if not stat.S_ISREG(status.st_mode) or not status.st_size:
            return iter(())
        if status.st_size <= _LARGEST_MB * 1_000_000:
            return ElementTree.parse(report).iter("testcase")
        cause = f"it has more than {_LARGEST_MB} MB"
    except PermissionError as error:
        cause = str(error.strerror)
    # An unknown encoding raises LookupError, and one of several bytes a ValueError.
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        cause = str(error)
    raise CannotJudgeError(f"`build.command` leaves a report that cannot be read, {path}: {cause}")
