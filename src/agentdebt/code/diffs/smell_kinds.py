"""The kinds of security smell, by the names that their columns and metrics have."""

from typing import NamedTuple


class Smell(NamedTuple):
    cwe: int
    label: str


SMELLS = {
    "hardcoded_secret": Smell(798, "Hard-coded secret"),
    "sql_injection": Smell(89, "Composed query"),
    "command_injection": Smell(78, "Shell command"),
    "code_injection": Smell(95, "Evaluated code"),
    "deserialization": Smell(502, "Unsafe deserialization"),
    "weak_cryptography": Smell(327, "Weak cryptography"),
    "cross_site_scripting": Smell(79, "Unescaped HTML"),
    "path_traversal": Smell(22, "Composed path"),
}
