"""The facts of one class, from its header and members."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from agentdebt.code.analyzers.syntax import cohesion
from agentdebt.code.analyzers.syntax.scores import added_up
from agentdebt.code.analyzers.syntax.smells import FEW, SMELLS, class_smells, smell_counts
from agentdebt.code.languages.java.declaration import UNKNOWN
from agentdebt.code.languages.java.measuring.imports import QUALIFIED, Imports, leading_type
from agentdebt.code.languages.java.measuring.lines import JavaLines
from agentdebt.code.languages.java.measuring.member import ClassHeader, Member
from agentdebt.code.languages.java.measuring.scores import assess, is_public
from agentdebt.code.languages.java.measuring.usage import SELF, Receiver, Usage, is_getter
from agentdebt.code.languages.outline import ClassPart

Item = TypeVar("Item")

_INTERFACES = ("interface_declaration", "annotation_type_declaration")


class DeclaredClass(NamedTuple):
    """A class as its file declares it."""

    name: str
    lines: range
    header: ClassHeader
    members: list[tuple[ClassPart, Member]]


class Enclosing(NamedTuple):
    """The names that are in scope in a class: its own, and those of the classes around it."""

    fields: Mapping[str, str] = {}  # with their types
    method_holders: Mapping[str, str] = {}  # the class that declares each
    type_parameters: frozenset[str] = frozenset()

    def inside(self, declared: DeclaredClass) -> "Enclosing":
        """Return the names that are in scope in a class that is declared here."""
        fields = {name: kind for _, m in declared.members for name, kind in m.fields.items()}
        fields |= declared.header.components
        methods = filter(None, [part.owner.method for part, _ in declared.members])
        return Enclosing(
            {**self.fields, **fields},
            {**self.method_holders, **dict.fromkeys(methods, declared.name)},
            self.type_parameters | declared.header.usage.type_parameters,
        )


class ClassMeasurer:
    """Measures one class."""

    def __init__(self, declared: DeclaredClass, context: Enclosing, lines: JavaLines) -> None:
        self._declared, self._context, self._lines = declared, context, lines
        self._members = [member for _, member in declared.members]
        self._used = _together([declared.header.usage, *[own.usage for own in self._members]])
        self._calls = _union([member.usage.calls for member in self._members])
        self._methods = [(name, m) for p, m in declared.members if (name := p.owner.method)]
        self._signatures = Counter([(name, len(m.parameters)) for name, m in self._methods])
        self._is_interface = declared.header.kind in _INTERFACES
        self._simple_name = declared.name.rpartition(".")[2]
        # Each field's modifiers, written or implied.
        self._fields = dict.fromkeys(declared.header.components, frozenset({"private", "final"}))
        implied = {"public", "static", "final"} if self._is_interface else set()
        self._fields |= {name: m.modifiers | implied for m in self._members for name in m.fields}
        self._variables = {n for n, said in self._fields.items() if not {"static", "final"} <= said}

    def facts(self, imports: Imports) -> dict[str, Any]:
        """Return the class's values, its methods' scores, its smells and the types it uses."""
        name, lines, header, members = self._declared
        used = self._used
        rows, methods = [], []
        smells: list[tuple[str, int, str | None, str]] = []
        documented, of_code = self._lines.documented, self._lines.of_code
        for (owner, _, start, span, _), member in members:
            method, code_lines = owner.method, of_code(span)
            recursive = member.usage.namesakes and self._recursive_calls(method, member)
            envy = self._envy(member) if len(member.usage.attributes) > FEW else (0, 0)
            scores, found = assess(
                member,
                method,
                code_lines,
                self._is_interface,
                start in documented,
                recursive or 0,
                envy,
            )
            rows.append(scores)
            if method:
                methods.append((method, scores))
            for kind, row, evidence in found:
                smells.append((kind, span.start + row, method, evidence))
        values = added_up(rows) | self._shape() | self._cohesion()
        public_fields = sum("public" in self._fields[field] for field in self._variables)
        public = [(n, m) for n, m in self._methods if is_public(m, self._is_interface)]
        short = [(n, m) for n, m in public if m.counts["statements"] == 1]
        exposed = public_fields + sum([_is_named_as_accessor(n, m) for n, m in short])
        offered = public_fields + sum([n != "<init>" for n, _ in public])
        smells += (
            (kind, lines.start + row, None, evidence)
            for kind, row, evidence in class_smells(values, exposed, offered)
        )
        return {
            "name": name,
            "values": values | smell_counts(SMELLS, [smell[0] for smell in smells]),
            "methods": methods,
            "smells": smells,
            "superclass": header.superclass and imports.type(header.superclass, name),
            "interfaces": [imports.type(written, name) for written in header.interfaces],
            "references": sorted(self._references(imports)),
            "read": sorted(self._leading_types(used.read_from, imports)),
        }

    def _recursive_calls(self, name: str | None, method: Member) -> int:
        return sum([self._recurs(name, call, method) for call in method.usage.namesakes])

    def _recurs(self, name: str | None, call: tuple[Receiver, ...], method: Member) -> bool:
        """Return whether a call to the method's own name is a call to itself.

        If overloads have as many parameters, the arguments must have exactly this one's types.
        """
        receiver, *arguments = map(self._type_of, call)
        if name is None or name == "<init>" or not self._is_own(receiver):
            return False
        alone = self._signatures[name, len(arguments)] == 1
        return len(arguments) == len(method.parameters) if alone else arguments == method.parameters

    def _shape(self) -> dict[str, float]:
        header, fields = self._declared.header, self._fields
        lines = self._lines.of_code(self._declared.lines)
        response = len(self._methods) + len(self._outside_calls())
        attributes = self._foreign_attributes(_union([m.usage.attributes for m in self._members]))
        return {
            "classes": 1,
            "abstract_types": int(self._is_interface or "abstract" in header.modifiers),
            "code_lines": lines,
            "max_class_lines": lines,
            "fields": len(fields),
            "public_fields": sum("public" in said for said in fields.values()),
            "mutable_static_fields": sum("static" in fields[name] for name in self._variables),
            "field_hiding_sum": sum("private" in fields[name] for name in self._variables),
            "field_hiding_count": len(self._variables),
            "rfc": response,
            "max_rfc": response,
            "foreign_data": len(attributes),
        }

    def _cohesion(self) -> dict[str, float]:
        """Return the cohesion metrics, leaving out constructors and constants.

        Constructors would tie all fields together, and constants are no state.
        """
        if not self._variables:
            return cohesion.values([], [], 0)
        working = [m for name, m in self._methods if m.has_body and name != "<init>"]
        used = [self._variables & method.words for method in working]
        visible = [u for u, m in zip(used, working, strict=True) if "private" not in m.modifiers]
        return cohesion.values(used, visible, len(self._variables))

    def _outside_calls(self) -> set[tuple[str, str, int]]:
        fields, own = self._context.fields, (SELF, self._simple_name)
        typed = {(fields.get(to, to) if free else to, name, n) for to, free, name, n in self._calls}
        return {
            (SELF if kind in own else kind, name, count)
            for kind, name, count in typed
            if not (kind in own and (name, count) in self._signatures)
        }

    def _foreign_attributes(self, read: Iterable[tuple[Receiver, str]]) -> set[tuple[str, str]]:
        """Return those attributes that are read from variables whose type is another class."""
        fields = self._context.fields
        typed = (
            (fields[holder] if free else holder, name)
            for (holder, free), name in read
            if not free or holder in fields
        )
        return {
            (kind, name)
            for kind, name in typed
            if not self._is_own(kind) and kind not in (UNKNOWN, "super") and kind[-1:] != "]"
        }

    def _envy(self, member: Member) -> tuple[int, int]:
        """Return the most attributes that it reads of one other type, and how many of its own."""
        by_type = Counter(kind for kind, _ in self._foreign_attributes(member.usage.attributes))
        getters = {name for (holder, _), name in member.usage.attributes if holder == SELF}
        return max(by_type.values(), default=0), len(self._variables & member.words | getters)

    def _references(self, imports: Imports) -> set[str]:
        """Return the types that the class names, or whose methods it calls."""
        _, holders, type_parameters = self._context
        used, types = self._used, self._used.types
        # Each stands for some other type, so CK counts them too. No file can declare such a name.
        variables = types & type_parameters | used.type_parameters
        calls = chain(self._calls, self._declared.header.usage.calls)
        called = {name for to, _, name, _ in calls if to == SELF}
        return (
            {imports.type(name, self._declared.name) for name in types - type_parameters}
            | self._leading_types(used.called_on, imports)
            | {QUALIFIED + holders[name] for name in called & holders.keys()}
            | imports.holders(called - holders.keys())
            | {f"{QUALIFIED}<{name}>" for name in variables}
        )

    def _leading_types(self, qualifiers: Iterable[str], imports: Imports) -> set[str]:
        outside = (q for q in qualifiers if q.partition(".")[0] not in self._context.fields)
        types = filter(None, map(leading_type, outside))
        return {imports.type(name, self._declared.name) for name in types}

    def _type_of(self, receiver: Receiver) -> str:
        name, free = receiver
        return self._context.fields.get(name, name) if free else name

    def _is_own(self, kind: str) -> bool:
        return kind in (SELF, self._simple_name)


def _is_named_as_accessor(name: str, method: Member) -> bool:
    takes = len(method.parameters)
    return is_getter(name) if not takes else takes == 1 and name.startswith("set")


class _Used(NamedTuple):
    """What a class's header and members use between them."""

    types: set[str]
    type_parameters: set[str]
    called_on: set[str]
    read_from: set[str]


def _together(usages: list[Usage]) -> _Used:
    return _Used(*(_union(list(map(attrgetter(name), usages))) for name in _Used._fields))


def _union(sets: list[frozenset[Item]]) -> set[Item]:
    return set[Item]().union(*sets)
