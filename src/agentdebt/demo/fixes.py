"""Synthetic bugs, the human's fixes, and the effects planted in the models' patches."""

import difflib
from dataclasses import dataclass
from random import Random
from textwrap import indent

from agentdebt.demo.code import Codebase, Insertion, Place
from agentdebt.demo.domains import ASTRAY, PEER, TANGLED

# The complaint, the comparison that detects it, the bound, and the function that enforces it.
_SYMPTOMS = (
    ("can exceed the configured limit", ">", "limit", "min"),
    ("can be negative", "<", "0", "max"),
    ("overflows the five digits of a statement", ">", "99_999", "min"),
)
_NULL_GUARD = "if (values == null) {\n    return 0;\n}\n"
_LITTER = """public class Reproduce {
    public static void main(String[] arguments) {
        System.out.println("Reproducing the issue");
    }
}
"""


@dataclass(frozen=True)
class Bug:
    """A synthetic bug in one method, with the way in which the human fixes it."""

    place: Place
    symptom: int
    fails_on_null: bool
    tested: bool
    branching: bool  # whether the human writes an `if`, or calls Math.min or Math.max

    @classmethod
    def draw(cls, place: Place, branching: bool, random: Random) -> "Bug":
        """Draw a random bug for a method."""
        symptom = random.randrange(len(_SYMPTOMS))
        return cls(place, symptom, random.random() < 0.3, random.random() < 0.5, branching)

    @property
    def title(self) -> str:
        return f"{self.place.class_name}.{self.place.method_name} {_SYMPTOMS[self.symptom][0]}"

    @property
    def description(self) -> str:
        also = " It also throws when it is given null." if self.fails_on_null else ""
        return (
            f"(Synthetic issue.) For a {self.place.thing.lower()} with unusual "
            f"{self.place.quantity} values, the result {_SYMPTOMS[self.symptom][0]}.{also}"
        )

    def fix(self, branching: bool) -> Insertion:
        """Return the statements that fix the bug, with an `if` or with Math.min or Math.max."""
        _, comparison, bound, function = _SYMPTOMS[self.symptom]
        closing = f"result = Math.{function}(result, {bound});\n"
        if branching:
            closing = f"if (result {comparison} {bound}) {{\n    result = {bound};\n}}\n"
        return Insertion(_NULL_GUARD if self.fails_on_null else "", closing, self.tested)


def predictions(base: Codebase, bug: Bug, random: Random) -> dict[str, str | None]:
    """Return each model's patch for a bug. None is a null patch, and a model may be absent."""
    before = base.files()
    patches: dict[str, str | None] = {
        # The human alternates two idioms, so always taking the other adds up to the same debt.
        PEER: diff(before, base.edited(bug.place, bug.fix(not bug.branching)).files()),
        TANGLED: diff(before, base.edited(bug.place, _tangled(bug, random)).files()),
    }
    fate = random.random()
    if fate < 0.04:
        return patches
    if fate < 0.10:
        return patches | {ASTRAY: None}
    edit = bug.fix(bug.branching)._replace(tested=False)
    if fate < 0.20:
        edit = edit._replace(closing=edit.closing + "if (result == 0) {\n")  # never closed
    after = base.edited(_stray(base, bug.place, random), edit).files()
    if random.random() < 0.5:
        after["Reproduce.java"] = _LITTER
    return patches | {ASTRAY: "\n" + diff(before, after)}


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


def _stray(base: Codebase, right: Place, random: Random) -> Place:
    """Pick a method: mostly in the right package, less often class, and seldom the right one."""
    shared = random.choices((4, 2, 1, 0), weights=(30, 30, 25, 15))[0]
    return random.choice([place for place in base.methods if place[:shared] == right[:shared]])
