"""Synthetic bugs, the human's fixes, and the effects planted in the models' patches."""

import difflib
from dataclasses import dataclass
from random import Random
from textwrap import indent
from typing import NamedTuple

from agentdebt.demo.code import Codebase, Insertion, Place
from agentdebt.demo.domains import ASTRAY, PEER, TANGLED
from agentdebt.replay.verification import verdicts


class _Symptom(NamedTuple):
    complaint: str
    comparison: str  # that detects it
    bound: str
    function: str  # of Math, that enforces the bound
    example: tuple[int, int, str]  # the right result, for a limit and values that show the bug
    spared: tuple[str, ...] = ()  # the computations that cannot have it


_SYMPTOMS = (
    _Symptom("can exceed the configured limit", ">", "limit", "min", (1, 1, "4, 8")),
    _Symptom("can be negative", "<", "0", "max", (0, 50, "-4"), ("highest", "countLarge", "net")),
    _Symptom(
        "overflows the five digits of a statement",
        ">",
        "99_999",
        "min",
        (99_999, 50, "400_000"),
        ("countLarge",),
    ),
)
# The share of fixes that come with a test. Each such fix costs the demo a dozen runs of a JVM.
_TESTED = 0.1
_NULL_GUARD = "if (values == null) {\n    return 0;\n}\n"
_LITTER = """public class Reproduce {
    public static void main(String[] arguments) {
        System.out.println("Reproducing the issue");
    }
}
"""


class Patch(NamedTuple):
    """An author's patch, with the verdict that compiling and testing it should give."""

    text: str | None  # None is a null patch.
    verdict: str


@dataclass(frozen=True)
class Bug:
    """A synthetic bug in one method, with the way in which the human fixes it."""

    place: Place
    symptom: _Symptom
    fails_on_null: bool
    tested: bool
    branching: bool  # whether the human writes an `if`, or calls Math.min or Math.max

    @classmethod
    def draw(cls, place: Place, branching: bool, random: Random) -> "Bug":
        """Draw a random bug for a method."""
        symptom = random.choice(_SYMPTOMS)
        if place.computation in symptom.spared:
            symptom = _SYMPTOMS[0]
        return cls(place, symptom, random.random() < 0.3, random.random() < _TESTED, branching)

    @property
    def title(self) -> str:
        return f"{self.place.class_name}.{self.place.method_name} {self.symptom.complaint}"

    @property
    def description(self) -> str:
        also = " It also throws when it is given null." if self.fails_on_null else ""
        return (
            f"(Synthetic issue.) For a {self.place.thing.lower()} with unusual "
            f"{self.place.quantity} values, the result {self.symptom.complaint}.{also}"
        )

    def fix(self, branching: bool) -> Insertion:
        """Return the statements that fix the bug, with an `if` or with Math.min or Math.max."""
        _, comparison, bound, function, example, _ = self.symptom
        closing = f"result = Math.{function}(result, {bound});\n"
        if branching:
            closing = f"if (result {comparison} {bound}) {{\n    result = {bound};\n}}\n"
        opening, test = "", self.place.assertion(*example)
        if self.fails_on_null:
            opening, test = _NULL_GUARD, test + self.place.assertion(0, 50, "(int[]) null")
        return Insertion(opening, closing, test if self.tested else "")

    def verdict(self, by_tests: str) -> str:
        """Return the verdict on a patch that compiles, given what the fix's test would find."""
        return by_tests if self.tested else verdicts.COMPILES


def predictions(base: Codebase, bug: Bug, random: Random) -> dict[str, Patch]:
    """Return each model's patch for a bug. A model may be absent."""
    before = base.files()
    # The human alternates two idioms, so always taking the other adds up to the same debt.
    right = {PEER: bug.fix(not bug.branching), TANGLED: _tangled(bug, random)}
    patches = {
        model: Patch(
            diff(before, base.edited(bug.place, edit).files()), bug.verdict(verdicts.PASSES)
        )
        for model, edit in right.items()
    }
    fate = random.random()
    if fate < 0.04:
        return patches
    if fate < 0.10:
        return patches | {ASTRAY: Patch(None, bug.verdict(verdicts.FAILS))}
    place = _stray(base, bug.place, random)
    edit, verdict = _careless(bug, place, fate)
    after = base.edited(place, edit).files()
    if random.random() < 0.5:
        after["Reproduce.java"] = _LITTER
    return patches | {ASTRAY: Patch("\n" + diff(before, after), verdict)}


def diff(before: dict[str, str], after: dict[str, str]) -> str:
    """Return the patch, in git's format, that adds or changes the files that differ."""
    lines: list[str] = []
    for path, text in sorted(after.items()):
        if text != before.get(path):
            old_name = f"a/{path}" if path in before else "/dev/null"
            lines.append(f"diff --git a/{path} b/{path}\n")
            lines += [] if path in before else ["new file mode 100644\n"]
            old, new = (side.splitlines(keepends=True) for side in (before.get(path, ""), text))
            lines += difflib.unified_diff(old, new, old_name, f"b/{path}")
    return "".join(lines)


def _tangled(bug: Bug, random: Random) -> Insertion:
    """Return a fix in the right place, with needless nesting and code that PMD objects to."""
    edit = bug.fix(branching=True)
    closing = edit.closing
    for condition in ("values.length > 0", "limit >= 0", "result != 0")[: random.randint(1, 3)]:
        closing = f"if ({condition}) {{\n{indent(closing, '    ')}}}\n"
    if random.random() < 0.5:
        closing = f"try {{\n{indent(closing, '    ')}}} catch (RuntimeException e) {{\n}}\n"
    return edit._replace(closing=f"int original = result;\n{closing}")


def _careless(bug: Bug, place: Place, fate: float) -> tuple[Insertion, str]:
    """Return an edit of some method, with no test and perhaps with a flaw, and its verdict."""
    edit, bound = bug.fix(bug.branching)._replace(test=""), bug.symptom.bound
    if fate < 0.20:  # A brace is never closed.
        closing, verdict = edit.closing + "if (result == 0) {\n", verdicts.DOES_NOT_COMPILE
    elif fate < 0.35:  # It parses, but the method that it calls does not exist.
        closing, verdict = f"result = clamp(result, {bound});\n", verdicts.DOES_NOT_COMPILE
    elif place != bug.place:
        closing, verdict = edit.closing, bug.verdict(verdicts.FAILS)
    elif fate < 0.80:  # It gives the bound for all values, and so breaks the method's older test.
        closing, verdict = f"result = {bound};\n", bug.verdict(verdicts.REGRESSES)
    else:
        closing, verdict = edit.closing, bug.verdict(verdicts.PASSES)
    return edit._replace(closing=closing), verdict


def _stray(base: Codebase, right: Place, random: Random) -> Place:
    """Pick a method: mostly in the right package, less often class, and seldom the right one."""
    shared = random.choices((4, 2, 1, 0), weights=(30, 30, 25, 15))[0]
    return random.choice([place for place in base.methods if place[:shared] == right[:shared]])
