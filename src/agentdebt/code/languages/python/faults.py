"""Whether a file is Python. The grammar of tree-sitter accepts much that is not.

The interpreter's own parser decides. What it refuses is tried again as Python 2 and as the newest
Python, each respelled for it, so that the verdict does not turn on the interpreter's version.
"""

import ast
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from keyword import kwlist
from symtable import symtable

from agentdebt.code.languages.python.brackets import ends_operand
from agentdebt.code.languages.python.lexer import (
    CLOSING,
    FIELD,
    LEXEME,
    OPENING,
    is_string,
    logical_lines,
    normalized,
    prefix_of,
    unquoted,
)

_Respelling = Callable[[Sequence[bytes]], list[bytes]]  # of a logical line's lexemes

_QUOTES = frozenset((b"'", b'"'))
_STATEMENT_STARTS = b"", b";", b":"  # after these
_OLD_NAMES = frozenset((b"async", b"await", b"nonlocal", b"True", b"False"))
_NO_OPERAND = (
    frozenset(word.encode() for word in kwlist) - _OLD_NAMES - {b"None", b"not", b"lambda"}
)
_OPERAND = re.compile(rb"""[\w'"`\[{~\x80-\xff]|\.\d""")
_OLD_NUMBER = re.compile(rb"0[0-7]+[lL]?|(?:\d+|0[xXoObB][0-9a-fA-F]+)[lL]")
_PRINT_FUNCTION = re.compile(rb"(?m)^from __future__ import [\w\s,(]*?\bprint_function")
_ONLY_IN_3 = ast.JoinedStr, ast.AnnAssign, ast.NamedExpr, ast.MatMult, ast.YieldFrom, ast.Match
_FIELDS_ONLY_IN_3 = "annotation", "returns", "kwonlyargs", "posonlyargs"
_AFTER_A_FIELD = re.compile(rb"(?:= ?)?(?:! [rsa] ?)?(?::|\Z)")  # its lexemes, with spaces between
_BRACES = re.compile(rb"\\N\{[\w -]+\}|\{\{|\}\}|(%s)|([{}])" % FIELD, re.DOTALL)


@lru_cache(8)  # A base's file is judged again beside each patch.
def faulty_line(source: bytes) -> int | None:
    """Return the line at which a file has stopped being Python of any one version, or None."""
    source = normalized(source)
    if is_plain(source):
        return None
    has_print = not _PRINT_FUNCTION.search(source)
    old = _parsed(_respelled(source, lambda own: _from_2(own, has_print), with_tabs=True))
    if not isinstance(old, int) and not (old and any(map(_is_only_in_3, ast.walk(old)))):
        return None
    newest = _parsed(_respelled(source, _from_newest))
    if not isinstance(newest, int):
        return None
    return max(newest, old) if isinstance(old, int) else newest


def is_plain(source: bytes) -> bool:
    """Tell whether the interpreter parses a `normalized` text as it is."""
    # A table of symbols needs the same parser, and half the time, but may raise further errors.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        return bool(symtable(source.decode(), "", "exec"))
    return not isinstance(_parsed(source), int)


def _parsed(source: bytes) -> ast.Module | int | None:
    """Return the interpreter's tree, the line of its complaint, or None if the text is too deep."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.decode())
    except (SyntaxError, ValueError) as error:  # The latter is for a null byte, in Python 3.11.
        return getattr(error, "lineno", None) or source.count(b"\n", 0, source.find(b"\0")) + 1
    except (RecursionError, MemoryError):
        return None


def _is_only_in_3(node: ast.AST) -> bool:
    if isinstance(node, ast.arg | ast.arguments | ast.FunctionDef):
        return any(getattr(node, field, None) for field in _FIELDS_ONLY_IN_3)
    return isinstance(node, _ONLY_IN_3)


def _respelled(source: bytes, respell: _Respelling, with_tabs: bool = False) -> bytes:
    """Respell each logical line, and keep it at its number. `with_tabs` reads tabs as Python 2."""
    kept: list[bytes] = []
    end = 0
    for text, start, indentation, lexemes in logical_lines(source):
        code = text.lstrip(b" \t\f")
        margin = b" " * indentation if with_tabs else text[: -len(code)]
        # The quotes of a string that is never closed must not pair up anew.
        if _QUOTES.isdisjoint(lexemes) and (respelled := respell(lexemes)) != list(lexemes):
            code = b" ".join(respelled)
            code += b"\n" * (text.count(b"\n") - code.count(b"\n"))
        kept += source[end:start], margin, code
        end = start + len(text)
    return b"".join([*kept, source[end:]])


def _from_newest(lexemes: Sequence[bytes]) -> list[bytes]:
    """Respell what came after Python 3.11: type parameters, freer f-strings, `except A, B`."""
    found = [b'f""' if _is_sound_f_string(own) else own for own in lexemes]
    at = 1 if found[0] == b"async" else 0
    is_alias = _is_alias(found)
    if (is_alias or found[at : at + 1] in ([b"def"], [b"class"])) and found[at + 2 :][:1] == [b"["]:
        del found[at + 2 : _after_group(found, at + 2)]
    if is_alias:
        del found[0]
    if found[0] == b"except" and b"as" not in found:
        return _with_one_exception(found)
    return found


def _is_alias(lexemes: Sequence[bytes]) -> bool:
    is_named = len(lexemes) > 3 and lexemes[1].decode().isidentifier()
    return is_named and lexemes[0] == b"type" and lexemes[2] in (b"=", b"[")


def _is_sound_f_string(lexeme: bytes) -> bool:
    if not is_string(lexeme) or prefix_of(lexeme) not in (b"f", b"t", b"fr", b"rf", b"tr", b"rt"):
        return False
    found = _BRACES.findall(unquoted(lexeme))
    return all(not stray and (not field or _is_sound_field(field)) for field, stray in found)


def _is_sound_field(field: bytes) -> bool:
    lexemes = [own for own in LEXEME.findall(field[1:-1]) if own]
    end = 0
    while end < len(lexemes) and lexemes[end] not in (b"!", b":", b"=", b":="):
        end = _after_group(lexemes, end)
    if not _AFTER_A_FIELD.match(b" ".join(lexemes[end:])):
        return False
    return bool(end) and is_plain(b"(%s,)" % b" ".join(_from_newest(lexemes[:end])).rstrip(b","))


def _from_2(lexemes: Sequence[bytes], has_print: bool) -> list[bytes]:
    """Respell what only Python 2 has."""
    found: list[bytes] = []
    places = [b""]  # each open bracket or lambda, or what is known of it by now
    at, previous = 0, b""
    while at < len(lexemes):
        own, following = lexemes[at], b"".join(lexemes[at + 1 : at + 2])
        starts = previous in _STATEMENT_STARTS and len(places) == 1
        if (
            own == b"("
            and following != b")"
            and places[-1] in (b"def", b"lambda")
            and previous in (b"(", b",", b"lambda")
        ):
            own, at = b"_", _after_group(lexemes, at) - 1  # a tuple as a parameter
        elif own in OPENING or own == b"lambda":
            places.append(b"def" if found[-2:-1] == [b"def"] else own)
        elif places[1:] and (own in CLOSING or (own, places[-1]) == (b":", b"lambda")):
            places.pop()
        elif (places[-1], own) in ((b"[", b"for"), (b"for", b"in"), (b"in", b"for")):
            places[-1] = own
        elif (own, places[-1]) == (b",", b"in"):  # as in `[x for x in 1, 2]`
            own = b"" if following == b"]" else b"or"
        elif starts and (own == b"exec" or (own == b"print" and has_print)):
            own = b"_ =" if _OPERAND.match(following) and following not in _NO_OPERAND else own
        elif starts and own == b"raise" and following not in (b"", b";"):
            own = b"_ ="
        elif own == b"`":
            own = b")" if ends_operand(previous) else b"("
        elif own == b"<>":
            own = b"!="
        elif own in _OLD_NAMES:
            own = b"_"
        elif _OLD_NUMBER.fullmatch(own):
            own = b"0"
        elif is_string(own) and prefix_of(own) in (b"", b"u", b"b", b"r", b"ur", b"br"):
            own = b'""'
        found.append(own)
        at, previous = at + 1, own[-1:] if own == b"_ =" else own
    return _with_one_exception(found) if found[0] == b"except" else found


def _with_one_exception(lexemes: list[bytes]) -> list[bytes]:
    """Respell `except A, b:`, which Python 2 and Python 3.14 both have."""
    at = 0
    while at < len(lexemes) and lexemes[at] != b":":
        if lexemes[at] == b",":
            lexemes[at] = b"" if lexemes[at + 1 : at + 2] == [b":"] else b"or"
        at = _after_group(lexemes, at)
    return lexemes


def _after_group(lexemes: Sequence[bytes], start: int) -> int:
    """Return the position after a lexeme, or after its closing bracket if it opens one."""
    depth = 0
    for at in range(start, len(lexemes)):
        depth += (lexemes[at] in OPENING) - (lexemes[at] in CLOSING)
        if depth <= 0:
            return at + 1
    return start + 1
