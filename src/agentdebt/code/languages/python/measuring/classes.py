"""The facts of one Python class, or of a module as the class of its own code."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agentdebt.code.analyzers.syntax import cohesion
from agentdebt.code.analyzers.syntax.scores import added_up
from agentdebt.code.analyzers.syntax.smells import SMELLS, class_smells, smell_counts
from agentdebt.code.languages.python.measuring.member import (
    Header,
    Member,
    assess,
    is_private,
    is_special,
)
from agentdebt.code.languages.python.measuring.usage import SELF, UNKNOWN

_ABSTRACT = {"ABC", "ABCMeta", "Protocol"}
# These say that a class is meant to hold data, as a record does in Java.
_RECORDS = {
    *("dataclass", "NamedTuple", "TypedDict", "attrs", "s", "define", "frozen"),
    *("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"),
}
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")


class Placed(NamedTuple):
    """A member, where its file has it."""

    member: Member
    line: int
    code_lines: int


@dataclass
class DeclaredClass:
    """A class as its file declares it. Several definitions of one name are one class."""

    name: str
    line: int
    code_lines: int = 0
    headers: list[Header] = field(default_factory=list)  # none for a module
    members: list[Placed] = field(default_factory=list)


class ClassMeasurer:
    """Measures one class."""

    def __init__(self, declared: DeclaredClass) -> None:
        self._declared = declared
        self._members = [placed.member for placed in declared.members]
        self._methods = [member for member in self._members if member.method]
        self._markers = set[str]().union(*(header.markers for header in declared.headers))
        named = (m.usage.own_fields if m.method else m.usage.assigned for m in self._members)
        self._fields = {name for name in set[str]().union(*named) if not is_special(name)}
        self._variables = {name for name in self._fields if not name.isupper()}

    def facts(self) -> dict[str, Any]:
        """Return the class's values, its methods' scores, its smells and the names it uses."""
        declared, rows, methods = self._declared, [], []
        smells: list[tuple[str, int, str | None, str]] = []
        for member, line, code_lines in declared.members:
            scores, found = assess(member, code_lines)
            rows.append(scores)
            if member.method:
                methods.append((member.method, scores))
            for kind, row, evidence in found:
                smells.append((kind, line + row, member.method, evidence))
        values = added_up(rows) | self._shape() | self._cohesion()
        smells += (
            (kind, declared.line + row, None, evidence)
            for kind, row, evidence in class_smells(values, *self._exposure())
        )
        return {
            "name": declared.name,
            "values": values | smell_counts(SMELLS, [smell[0] for smell in smells]),
            "methods": methods,
            "smells": smells,
            "bases": [base for header in declared.headers for base in header.bases],
            "references": set[str]().union(*(m.usage.references for m in self._members)),
        }

    def _shape(self) -> dict[str, float]:
        lines, members = self._declared.code_lines, self._members
        is_abstract = self._markers & _ABSTRACT or any(
            "abstractmethod" in method.decorators for method in self._methods
        )
        holder = (SELF,) if self._declared.headers else ()
        own = {(*holder, method.method) for method in self._methods}
        calls = set[tuple[str, ...]]().union(*(member.usage.calls for member in members))
        response = len(self._methods) + len(calls - own - {(UNKNOWN,)})
        return {
            "classes": 1,
            "abstract_types": int(bool(is_abstract)),
            "code_lines": lines,
            "max_class_lines": lines,
            "fields": len(self._fields),
            "public_fields": sum(not is_private(name) for name in self._fields),
            "field_hiding_sum": sum(map(is_private, self._variables)),
            "field_hiding_count": len(self._variables),
            "rfc": response,
            "max_rfc": response,
            "foreign_data": len({own for m in members for own in m.usage.foreign_attributes}),
        }

    def _cohesion(self) -> dict[str, float]:
        """Return the cohesion metrics, without constructors and constants. A module has none."""
        if not self._declared.headers:
            return cohesion.values([], [], 0)
        working = [m for m in self._methods if m.has_body and m.method not in _CONSTRUCTORS]
        used = [self._variables & method.usage.own_attributes for method in working]
        visible = [u for u, m in zip(used, working, strict=True) if m.scores.public_methods]
        return cohesion.values(used, visible, len(self._variables))

    def _exposure(self) -> tuple[int, int]:
        """Return how many public members expose data, and how many there are."""
        if not self._declared.headers or self._markers & _RECORDS:
            return 0, 0
        fields = sum(not is_private(name) for name in self._variables)
        public = [
            m for m in self._methods if m.scores.public_methods and m.method not in _CONSTRUCTORS
        ]
        return fields + sum(method.is_accessor for method in public), fields + len(public)
