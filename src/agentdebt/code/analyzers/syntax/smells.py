"""Design smells, and their thresholds. The catalogue's definitions repeat them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from agentdebt.code.analyzers.syntax.complexity import Complexity
from agentdebt.code.analyzers.syntax.scores import COMPLEX, MethodScores

METHOD_SMELLS = (
    "long_methods",
    "complex_methods",
    "deeply_nested_methods",
    "long_parameter_lists",
    "complex_conditionals",
    "empty_catches",
    "missing_defaults",
    "message_chains",
    "feature_envy",
)
SMELLS = (*METHOD_SMELLS, "large_classes", "god_classes", "data_classes")
# The smells of a whole method or class, which are reported at its first line.
OF_THE_WHOLE = {*SMELLS} - {
    *("complex_conditionals", "empty_catches", "missing_defaults", "message_chains")
}

FEW = 5  # attributes

# Its name in the catalogue, its row within the member or class, and the evidence.
Smell = tuple[str, int, str]


@dataclass(frozen=True, eq=False)
class Signs:
    """What a member's smells are told by. Rows count from the member's first, which is 0."""

    has_body: bool  # also true of a member that is no method, but holds statements
    complexity: Complexity
    empty_catches: list[int]
    missing_defaults: list[int]
    getter_chains: list[tuple[int, int]]  # the row, and the getters


def member_smells(member: Signs, scores: MethodScores, envied: int, own: int) -> Iterator[Smell]:
    """Yield the smells of one member.

    It reads `envied` attributes of one other type, and `own` attributes of its class.
    """
    if scores.method_lines_sum > 50:
        yield "long_methods", 0, f"{scores.method_lines_sum} lines of code"
    if member.has_body and scores.cyclomatic > COMPLEX:
        yield "complex_methods", 0, f"cyclomatic complexity {scores.cyclomatic}"
    if member.has_body and scores.nesting > 3:
        yield "deeply_nested_methods", 0, f"{scores.nesting} levels"
    if scores.parameters > 5:
        yield "long_parameter_lists", 0, f"{scores.parameters} parameters"
    if member.has_body and envied > max(FEW, 2 * own):
        yield "feature_envy", 0, f"{envied} attributes of one type, {own} of its own"
    for row, operators in member.complexity.conditions:
        if operators > 2:
            yield "complex_conditionals", row, f"{operators} logical operators"
    for row in member.empty_catches:
        yield "empty_catches", row, "no statement"
    for row in member.missing_defaults:
        yield "missing_defaults", row, "no default label"
    for row, calls in member.getter_chains:
        if calls > 3:
            yield "message_chains", row, f"{calls} getters in a row"


def class_smells(values: Mapping[str, float], exposed: int, public: int) -> Iterator[Smell]:
    """Yield the smells of a class, of whose `public` members `exposed` are fields or accessors."""
    lines, weight, foreign = values["code_lines"], values["cyclomatic"], values["foreign_data"]
    if lines > 500:
        yield "large_classes", 0, f"{lines} lines of code"
    if weight >= 47 and foreign > FEW and values["tcc_sum"] < 1 / 3:
        yield "god_classes", 0, f"WMC {weight}, {foreign} foreign attributes"
    if exposed > FEW and 3 * exposed > 2 * public and weight < 31:
        yield "data_classes", 0, f"{exposed} of {public} public members expose data"


def smell_counts(kinds: tuple[str, ...], found: list[str]) -> dict[str, int]:
    """Count the smells of each kind, and all of them together."""
    return {kind: found.count(kind) for kind in kinds} | {"design_smells": len(found)}
