"""Parsing Python with tree-sitter, incrementally and within limits."""

import tree_sitter_python
from tree_sitter import Language

from agentdebt.code.languages.python.faults import faulty_line
from agentdebt.code.languages.python.lexer import normalized
from agentdebt.code.languages.python.tokens import tokens
from agentdebt.code.languages.reuse import StandIn
from agentdebt.code.languages.trees import ReusingParser
from agentdebt.code.unread import TOO_DEEP, UNPARSABLE, UNSUPPORTED

GRAMMAR = Language(tree_sitter_python.language())


class Reparser(ReusingParser):
    """The parser of Python files."""

    def __init__(self) -> None:
        super().__init__(GRAMMAR, tokens, StandIn(b"pass", indentation_counts=True))


def why_unread(source: bytes) -> str:
    """Return why a file has no syntax tree: `UNPARSABLE`, `TOO_DEEP` or `UNSUPPORTED`."""
    if faulty_line(source):
        return UNPARSABLE
    return TOO_DEEP if Reparser().finds_too_deep(normalized(source)) else UNSUPPORTED
