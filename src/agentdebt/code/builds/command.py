"""Testing a project by its own command, which leaves JUnit XML."""

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import NamedTuple

from agentdebt.code.builds.checkout import Files, differing, files_of, mixed
from agentdebt.code.builds.config import BuildKeys
from agentdebt.code.builds.globs import matches
from agentdebt.code.builds.junit_xml import read_reports
from agentdebt.code.builds.sealed import Room, Stopwatch, TestRoom
from agentdebt.code.builds.workbench import CannotJudgeError, Compilation, Outcomes, Trees, group_of
from agentdebt.code.sources import Sources
from agentdebt.core.sandbox.sandbox import Launch

_TEST_FOLDER = re.compile(r"(^|/)(tests?|test[-_]?(data|resources))/", re.IGNORECASE)


class Conventions(NamedTuple):
    """What a language's builds have in common."""

    build_file: re.Pattern[str]  # found in the path of a file that is always the human's
    environment: Mapping[str, str]  # of the command


class CommandWorkbench:
    """A `Workbench` for any build. `compile` finds what the compiler can tell without one."""

    unusable: str | None = None

    def __init__(
        self,
        sources: Sources,
        trees: Trees,
        keys: BuildKeys,
        room: Room,
        compile: Callable[[str], Compilation],
        conventions: Conventions,
    ) -> None:
        self._sources, self._trees, self._keys, self._room = sources, trees, keys, room
        self._compile = compile
        self._build_file, self._environment = conventions
        self._base, self._human = (files_of(sources, tree) for tree in trees)

    def compile(self, tree: str) -> Compilation:
        return self._compile(tree)

    def changes_the_build(self, tree: str) -> bool:
        files = files_of(self._sources, tree)
        own = differing(self._base, files) & differing(self._human, files)
        return any(self._build_file.search(path) for path in own if path in self._base)

    def production(self, tree: str) -> Hashable:
        return frozenset(self._overlaid(tree).items() ^ self._human.items())

    def candidates(self) -> Iterator[set[str]]:
        changes = self._sources.changes(*self._trees)
        changed = {PurePosixPath(c.after.path).stem for c in changes if c.after}
        yield {group for group in self.groups() if changed & set(re.split(r"[.$]", group))}
        yield self.groups()

    def groups(self) -> set[str]:
        return self._all_groups

    def suite(self, tree: str) -> set[str]:
        return self._all_groups

    def run(self, tree: str, groups: Collection[str]) -> Iterator[Outcomes]:
        reported, ending = self._run(tree, groups)
        outcomes = Outcomes(set(groups))
        for test, failure in (dict.fromkeys(reported.passed) | reported.failed).items():
            if group_of(test) in outcomes.groups:
                outcomes.record(test, failure)
        for group in outcomes.groups - reported.groups:
            outcomes.record(f"{group}#", f"the command left no report of it; {ending}")
        yield outcomes

    @cached_property
    def _all_groups(self) -> set[str]:
        reported, ending = self._run(self._trees.human, [])
        if not reported.groups:
            raise CannotJudgeError(f"`build.command` leaves no report on the human's fix; {ending}")
        if not reported.passed:  # Its environment is broken, which says nothing of the tests.
            test, failure = min(reported.failed.items(), default=("each", "it was skipped"))
            raise CannotJudgeError(
                f"no test of `build.command` passes on the human's fix; {test}: {failure}"
            )
        return reported.groups

    def _overlaid(self, tree: str) -> Files:
        """Return the human's tests and build files, with all other files as the tree has them."""
        files = files_of(self._sources, tree)
        changes = self._sources.changes(self._trees.human, tree)
        roles = {side.path: side.role for change in changes for side in change.sides}

        def is_production(path: str) -> bool:
            if path in roles:
                return roles[path] == "production"
            is_named = path in (self._keys.command or "")
            return not (is_named or self._build_file.search(path) or self._is_for_tests(path))

        return mixed(self._human, files, set(filter(is_production, differing(self._human, files))))

    def _is_for_tests(self, path: str) -> bool:
        """Tell whether a file that is not source lies among tests, as in `src/integrationTest`."""
        if "/src/main/" in f"/{path}":
            return False
        nearest = next(filter(None, map(self._roles.get, PurePosixPath(path).parents)), ())
        return bool(_TEST_FOLDER.search(path)) or (
            "test" in nearest and "production" not in nearest
        )

    @cached_property
    def _roles(self) -> dict[PurePosixPath, set[str]]:
        """The roles of the human's source files below each folder but the top."""
        roles: dict[PurePosixPath, set[str]] = {}
        for source in self._sources.of(self._trees.human):
            for folder in PurePosixPath(source.path).parents[:-1]:
                roles.setdefault(folder, set()).add(source.role)
        return roles

    def _run(self, tree: str, groups: Collection[str]) -> tuple[Outcomes, str]:
        """Run the command, and return what its reports say, and how it ended."""
        room, keys = self._room, self._keys
        if isinstance(room, CannotJudgeError):
            raise room
        # A report that is there from the start, as one in a patch, is of no test that ran.
        reports = keys.reports.removeprefix("./")
        files = {p: own for p, own in self._overlaid(tree).items() if not matches(p, [reports])}
        return room.undisturbed(files, partial(self._run_once, room, groups, reports))

    def _run_once(
        self, room: TestRoom, groups: Collection[str], reports: str
    ) -> tuple[Outcomes, str]:
        wanted = room.sandbox.give("tests", "".join(f"{group}\n" for group in sorted(groups)))
        command = ["/bin/sh", "-c", self._keys.command or ""]
        environment = {**self._environment, "AGENTDEBT_TESTS": wanted}
        with room.started(Launch(command, environment, self._keys.mounts)) as running:
            watch, deadline = Stopwatch(), 60 * room.limits.command_minutes
            while not running.ends_within(1) and watch.seconds() < deadline:
                pass
            is_late = not running.ends_within(0)
            report = running.end()
        if is_late:
            return Outcomes(), f"it ran for more than {room.limits.command_minutes:g} minutes"
        room.require_unkilled(report)
        reported = Outcomes() if report.limit else read_reports(room.sandbox.copy, reports)
        room.require_no_full_disk(reported.failed.values())
        return reported, room.ending(report)
