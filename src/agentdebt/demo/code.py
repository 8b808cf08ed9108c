"""A synthetic codebase: small classes that compute figures from arrays, and their tests."""

from dataclasses import dataclass, replace
from itertools import product
from random import Random
from textwrap import indent
from typing import NamedTuple

from agentdebt.demo.domains import Domain

_AREAS = {"planning": "Planner", "billing": "Ledger", "reporting": "Summary"}
# Each is the body of a loop over the array, which works on `result`.
_COMPUTATIONS = {
    "total": "result += {0};",
    "highest": "if ({0} > result) {{\n    result = {0};\n}}",
    "countLarge": "if ({0} > limit && {0} % 2 == 0) {{\n    result++;\n}}",
    "net": "if ({0} < 0) {{\n    result -= {0};\n}} else {{\n    result += {0} / 2;\n}}",
    "weighted": "result = result / 2 + {0};",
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


class Insertion(NamedTuple):
    """Statements to add at the start and the end of a method, and whether it gets a test."""

    opening: str = ""
    closing: str = ""
    tested: bool = False


@dataclass(frozen=True)
class Codebase:
    """A synthetic project's code at one moment: its methods, with what was added to each."""

    domain: Domain
    methods: dict[Place, Insertion]

    def edited(self, place: Place, edit: Insertion) -> "Codebase":
        """Return a copy with the statements added to a method, which is created if it is new."""
        old = self.methods.get(place, Insertion())
        merged = Insertion(
            old.opening + edit.opening, old.closing + edit.closing, old.tested or edit.tested
        )
        return replace(self, methods=self.methods | {place: merged})

    def path(self, place: Place) -> str:
        return f"{self.domain.production}/{self._folder(place)}/{place.class_name}.java"

    def files(self) -> dict[str, str]:
        """Return the text of every production and test file, by path."""
        classes: dict[str, list[Place]] = {}
        for place in self.methods:
            classes.setdefault(self.path(place), []).append(place)
        files = {path: self._production(places) for path, places in classes.items()}
        for places in classes.values():
            if tested := [place for place in places if self.methods[place].tested]:
                folder, name = self._folder(tested[0]), tested[0].class_name
                files[f"{self.domain.tests}/{folder}/{name}Test.java"] = self._test(tested)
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
        head = "import static org.junit.Assert.assertTrue;\n\nimport org.junit.Test;\n\n"
        head += f"public class {places[0].class_name}Test"
        return self._class(places[0], head, [_test_method(place) for place in places])


def planned_methods(domain: Domain, random: Random) -> list[Place]:
    """Return every method that the project could have, shuffled into the order of its growth."""
    places = [
        Place(*parts) for parts in product(_AREAS, domain.things, _COMPUTATIONS, domain.quantities)
    ]
    random.shuffle(places)
    return places


def _method(place: Place, edit: Insertion) -> str:
    item = place.quantity
    step = indent(_COMPUTATIONS[place.computation].format(item), "    ")
    body = f"{edit.opening}int result = 0;\nfor (int {item} : values) {{\n{step}\n}}\n"
    body += f"{edit.closing}return result;\n"
    return f"public int {place.method_name}(int... values) {{\n{indent(body, '    ')}}}\n"


def _test_method(place: Place) -> str:
    return (
        f"@Test\npublic void {place.method_name}StaysInRange() {{\n"
        f"    int result = new {place.class_name}(50).{place.method_name}(4, 8);\n"
        "    assertTrue(result >= 0 && result <= 50);\n}\n"
    )
