"""Synthetic histories of pull requests, with known smells, debt, churn, reverts and tests.

Each pull request adds a file of its own, so all that later touches that file is planted for it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from agentdebt.core.git.synthetic import SYNTHETIC_MARKER
from agentdebt.demo.domains import BULKY, CAREFUL, HASTY, LANDINGS
from agentdebt.demo.history import DemoHistory
from agentdebt.field.config import UNLABELLED

WINDOW = 90  # days

_START = datetime(2025, 1, 6, tzinfo=UTC)
_PACE = timedelta(minutes=1)
_AFTER_THE_LAST = 85  # days, so that the last windows are cut short


class _Habits(NamedTuple):
    """The chances with which one cohort's pull requests get each planted effect."""

    share: int
    typical_lines: int = 30
    smelly: float = 0.004  # the chance of each line
    tangled: float = 0.05  # the chance of each other line of Java
    reworked: float = 0.15  # the chance of each of six later commits
    reverted: float = 0.02
    tested: tuple[float, float] = (0.2, 0.8)  # of a small change, and of one above 50 lines


_COHORTS = {
    UNLABELLED: _Habits(3),
    CAREFUL: _Habits(1),
    BULKY: _Habits(1, typical_lines=130),
    HASTY: _Habits(1, smelly=0.02, tangled=0.2, reworked=0.45, reverted=0.25, tested=(0.05, 0.2)),
}
_SCRIPT = {
    "": "const value{0} = {0};",
    "hardcoded_secret": 'const secret = "k{0}Zq81vR";',
    "code_injection": "eval(source{0});",
    "cross_site_scripting": "cell{0}.innerHTML = comment;",
    "path_traversal": 'readFileSync("notes/" + name{0});',
}
# By suffix: a plain line, and one for each smell.
_LINES = {
    "js": _SCRIPT,
    "ts": _SCRIPT,
    "py": {
        "": "value{0} = {0}",
        "sql_injection": 'cursor.execute("DELETE FROM notes WHERE id = " + key{0})',
        "command_injection": "os.system(command{0})",
        "deserialization": "pickle.loads(message{0})",
    },
    # Each line is a class, so that a file can be read with any of its lines rewritten or gone.
    "java": {
        "": "class {1} {{ int value = {0}; }}",
        "weak_cryptography": 'class {1} {{ Object digest = MessageDigest.getInstance("MD5"); }}',
        "deserialization": "class {1} {{ Object reader = new ObjectInputStream(socket); }}",
    },
}
# It has a cognitive complexity of 2, a complex conditional, and an `if` without braces.
_TANGLED = (
    "class {1} {{ int of(int a) {{ if (a > 1 && a < 9 && a != 3 && a != 5) a++; return a; }} }}"
)


@dataclass
class Planted:
    """What a study should find about one pull request, unless its window is cut short."""

    repository: str
    number: int
    cohort: str
    path: str
    lines: int
    smells: list[tuple[int, str]] = field(default_factory=list)  # each one's line and kind
    tangled: list[int] = field(default_factory=list)  # its lines with debt
    test: str | None = None  # the path of its one line
    links_issue: bool = False
    censored: bool = False
    churn: int = 0
    lost_lines: int = 0
    revert_word: bool = False
    revert_marked: bool = False
    revert_named: bool = False


def generate_pull_requests(folder: Path, seed: int, count: int = 120) -> list[Planted]:
    """Write each `{repository}.git` with `count` pull requests, and return what was planted."""
    folder.mkdir(parents=True, exist_ok=True)
    planted = []
    for name in LANDINGS:
        repository = _Repository(name, count, seed)
        planted += repository.planted
        repository.write(folder / f"{name}.git")
    return planted


class _Repository:
    """A synthetic repository in which one pull request lands each day."""

    def __init__(self, name: str, count: int, seed: int) -> None:
        random = Random(f"{seed} {name}")
        self._name, self._random, self._end = name, random, count + _AFTER_THE_LAST
        self._history, self._tangling = DemoHistory(_PACE), Random(f"{seed} {name} debt")
        self._files: dict[str, list[str]] = {}
        self._events: list[tuple[int, Callable[[], None]]] = []  # by day
        cohorts = random.choices(list(_COHORTS), [h.share for h in _COHORTS.values()], k=count)
        self.planted = [self._plan(number, cohort) for number, cohort in enumerate(cohorts, 1)]

    def write(self, repository: Path) -> None:
        history, notice = self._history, "A program generated this history. None of it is real.\n"
        history.now = _START
        history.commit("Start the project", {SYNTHETIC_MARKER: notice})
        for day, event in sorted(self._events, key=lambda own: own[0]):
            history.now = max(history.now, _START + timedelta(days=day))
            event()
        history.now = max(history.now, _START + timedelta(days=self._end, hours=12))
        history.commit("Describe the project", {"README.md": notice})
        history.write(repository)

    def _plan(self, number: int, cohort: str) -> Planted:
        random, habits = self._random, _COHORTS[cohort]
        suffix = random.choice(list(_LINES))
        size = 8 + round(habits.typical_lines * random.lognormvariate(0, 0.9))
        pull = Planted(self._name, number, cohort, f"src/part{number}.{suffix}", size)
        if random.random() < habits.tested[size > 50]:
            level = random.choice(("", "", "", "integration/", "e2e/"))
            pull.test = f"tests/{level}part{number}.{suffix}"
        pull.links_issue = random.random() < 0.3
        pull.censored = number + WINDOW > self._end
        smells = list(_LINES[suffix])[1:]
        kinds = [random.choice(smells) * (random.random() < habits.smelly) for _ in range(size)]
        pull.smells = [(line, kind) for line, kind in enumerate(kinds, 1) if kind]
        shapes = [_LINES[suffix][kind] for kind in kinds]
        for at, kind in enumerate(kinds if suffix == "java" else ()):
            if not kind and self._tangling.random() < habits.tangled:
                shapes[at] = _TANGLED
                pull.tangled.append(at + 1)
        self._files[pull.path] = [_line(shape, pull, at) for at, shape in enumerate(shapes)]
        self._events.append((number, partial(self._land, pull)))
        self._plan_post_merge(pull, habits)
        return pull

    def _plan_post_merge(self, pull: Planted, habits: _Habits) -> None:
        random, later = self._random, list[Callable[[], None]]()
        for line in range(6):
            if random.random() < habits.reworked:
                # A plain change, one that only says "revert", and a revert of other work.
                subjects = "Tune a value", "Tune it rather than revert it", 'Revert "Tune a value"'
                (kind,) = random.choices(range(3), (18, 1, 1))
                later.append(partial(self._rewrite, pull, line, subjects[kind]))
                pull.revert_word |= kind > 0
                pull.revert_marked |= kind > 1
        pull.lost_lines = len(later)
        if random.random() < habits.reverted:
            later.append(partial(self._revert, pull))
            pull.revert_word = pull.revert_marked = pull.revert_named = True
            pull.lost_lines = pull.lines
        pull.churn = len(later)
        days = sorted(random.sample(range(1, WINDOW), len(later)))
        if not pull.revert_named and random.random() < 0.2:  # Too late to count.
            later.append(partial(self._revert, pull))
            days.append(WINDOW + 1)
        events = ((pull.number + day, event) for day, event in zip(days, later, strict=True))
        self._events += (own for own in events if own[0] <= self._end)

    def _land(self, pull: Planted) -> None:
        history, title, lines = self._history, _title(pull), self._files[pull.path]
        half, whole = ({pull.path: "".join(part)} for part in (lines[: len(lines) // 2], lines))
        whole |= {pull.test: "check();\n"} if pull.test else {}
        link = f"\n\nCloses #{1000 + pull.number}" * pull.links_issue
        # The pull request's own second commit must count neither as churn nor as a revert.
        commits = {title: half, f"Finish part {pull.number}, and revert a slip{link}": whole}
        person = None if pull.cohort == UNLABELLED else f"{pull.cohort} <agent@example.invalid>"
        author, ref = history.signature(person), f"refs/pull/{pull.number}/head"
        history.branch(ref, commits, author)
        if LANDINGS[self._name] == "merge":
            branch = f"{pull.cohort if person else 'topic'}/part-{pull.number}"
            message = f"Merge pull request #{pull.number} from example/{branch}\n\n{title}"
            history.commit(message, whole, merging=ref)
        elif LANDINGS[self._name] == "squash":
            trailer = f"\n\nCo-authored-by: {person}" if person else ""
            history.commit(f"{title} (#{pull.number}){link}{trailer}", whole)
        else:
            for message, files in commits.items():
                history.commit(message, files, author)

    def _rewrite(self, pull: Planted, line: int, subject: str) -> None:
        lines = self._files[pull.path]
        lines[line] = _line(_LINES[pull.path.rpartition(".")[2]][""], pull, 10_000 + line)
        self._history.commit(subject, {pull.path: "".join(lines)})

    def _revert(self, pull: Planted) -> None:
        self._history.commit(f'Revert "{_title(pull)}"', {pull.path: ""})


def _line(shape: str, pull: Planted, value: int) -> str:
    return shape.format(value, f"Part{pull.number}Value{value}") + "\n"


def _title(pull: Planted) -> str:
    return f"Add part {pull.number}"
