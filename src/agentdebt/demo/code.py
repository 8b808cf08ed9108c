"""A synthetic codebase: small classes that compute figures from arrays, and their tests."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from posixpath import join
from random import Random
from textwrap import indent
from typing import NamedTuple

from agentdebt.demo.domains import Domain

_AREAS = {"planning": "Planner", "billing": "Ledger", "reporting": "Summary"}
_TEST = "FiguresTest"
_JUNIT = {4: ("org.junit", "Assert"), 5: ("org.junit.jupiter.api", "Assertions")}


class _Computation(NamedTuple):
    step: str  # the body of a loop over the array, which works on `result`
    ordinary: int  # its result for `values` under a limit of 50, which no fix changes
    values: str = "4, 8"


_COMPUTATIONS = {
    "total": _Computation("result += {0};", 12),
    "highest": _Computation("if ({0} > result) {{\n    result = {0};\n}}", 8),
    "countLarge": _Computation(
        "if ({0} > limit && {0} % 2 == 0) {{\n    result++;\n}}", 1, "8, 60, 61"
    ),
    "net": _Computation(
        "if ({0} < 0) {{\n    result -= {0};\n}} else {{\n    result += {0} / 2;\n}}", 6
    ),
    "weighted": _Computation("result = result / 2 + {0};", 10),
}


class Place(NamedTuple):
    """One method of a synthetic codebase, from its package (`area`) down to its name."""

    area: str
    thing: str
    computation: str
    quantity: str

    @property
    def class_name(self) -> str:
        return self.thing + _AREAS[self.area]

    @property
    def method_name(self) -> str:
        return self.computation + self.quantity.capitalize()

    def assertion(self, expected: int, limit: int, values: str) -> str:
        """Return a test's statement that this method gives the expected result."""
        call = f"new {self.class_name}({limit}).{self.method_name}({values})"
        return f"assertEquals({expected}, {call});\n"


class Insertion(NamedTuple):
    """Statements to add at the start and the end of a method, and those of a further test of it."""

    opening: str = ""
    closing: str = ""
    test: str = ""


@dataclass(frozen=True)
class Codebase:
    """A synthetic project's code at one moment: its methods, with what was added to each."""

    domain: Domain
    methods: dict[Place, Insertion]

    def edited(self, place: Place, edit: Insertion) -> "Codebase":
        """Return a copy with the statements added to a method, which is created if it is new."""
        old = self.methods.get(place, Insertion())
        merged = Insertion(
            old.opening + edit.opening, old.closing + edit.closing, old.test + edit.test
        )
        return replace(self, methods=self.methods | {place: merged})

    def reworded(self, place: Place) -> "Codebase":
        """Return a copy in which a method's fix is written in other words, to the same effect."""
        old = self.methods[place]
        closing = old.closing.replace("Math.", "Integer.").replace(" > ", " >= ")
        new = old._replace(closing=closing.replace(" < ", " <= "))
        return replace(self, methods=self.methods | {place: new})

    def files(self) -> dict[str, str]:
        """Return the text of every production and test file, by path."""
        classes: dict[str, list[Place]] = {}
        for place in self.methods:
            classes.setdefault(f"{self._folder(place)}/{place.class_name}", []).append(place)
        domain, files = self.domain, {}
        for name, places in classes.items():
            files[join(domain.module, domain.production, f"{name}.java")] = self._production(places)
            files[join(domain.module, domain.tests, f"{name}{_TEST}.java")] = self._test(places)
        return files

    def _folder(self, place: Place) -> str:
        return f"org/example/{self.domain.name}/{place.area}"

    def _class(self, place: Place, head: str, members: list[str]) -> str:
        body = indent("\n".join(members), "    ")
        return f"package {self._folder(place).replace('/', '.')};\n\n{head} {{\n\n{body}}}\n"

    def _production(self, places: list[Place]) -> str:
        first = places[0]
        head = f"/** The {first.area} figures of one {first.thing.lower()}. */\n"
        constructor = f"public {first.class_name}(int limit) {{\n    this.limit = limit;\n}}\n"
        members = ["private final int limit;\n", constructor]
        members += (_method(place, self.methods[place]) for place in places)
        return self._class(first, f"{head}public class {first.class_name}", members)

    def _test(self, places: list[Place]) -> str:
        package, assertions = _JUNIT[self.domain.junit]
        head = f"import static {package}.{assertions}.assertEquals;\n\nimport {package}.Test;\n\n"
        head += f"public class {places[0].class_name}{_TEST}"
        tests = [test for place in places for test in _tests(place, self.methods[place])]
        return self._class(places[0], head, tests)


def planned_methods(domain: Domain, random: Random) -> list[Place]:
    """Return every method that the project could have, shuffled into the order of its growth."""
    places = [
        Place(*parts) for parts in product(_AREAS, domain.things, _COMPUTATIONS, domain.quantities)
    ]
    random.shuffle(places)
    return places


@cache
def _method(place: Place, edit: Insertion) -> str:
    item = place.quantity
    step = indent(_COMPUTATIONS[place.computation].step.format(item), "    ")
    body = f"{edit.opening}int result = 0;\nfor (int {item} : values) {{\n{step}\n}}\n"
    body += f"{edit.closing}return result;\n"
    return f"public int {place.method_name}(int... values) {{\n{indent(body, '    ')}}}\n"


@cache
def _tests(place: Place, edit: Insertion) -> list[str]:
    """Return the test that a method has from the start, and the one that its fix may have added."""
    own = _COMPUTATIONS[place.computation]
    bodies = {
        "IsComputed": place.assertion(own.ordinary, 50, own.values),
        "StaysInRange": edit.test,
    }
    return [
        f"@Test\npublic void {place.method_name}{name}() {{\n{indent(body, '    ')}}}\n"
        for name, body in bodies.items()
        if body
    ]
