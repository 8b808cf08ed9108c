"""What is Python, in any version, and what is left of it as tokens. CPython is the reference."""

import argparse
import ast
import dataclasses
import random
import warnings
from pathlib import Path

import pytest

from agentdebt.code.languages.python.language import PYTHON
from agentdebt.code.unread import TOO_DEEP, UNPARSABLE

# From the reference manuals of Python 2.7 and 3.14, and the PEPs 695, 696, 701, 750 and 758.
OLD = [
    'print "a", b,',
    "print >>out, 'a'",
    "print [x for x in 1, 2]",
    "print",
    "if a: print `a`, ``b``; print -1",
    "exec 'a = %s' % b in scope, other",
    "exec compile(a, b, c)",
    "raise E, 'why', trace",
    "try: pass\nexcept (A, B), error: pass",
    "a = 0777 + 10L + 0xFFl <> 1",
    r"a = ur'\d' '\u' '\N' b'é'",
    "def g(a, (b, (c, d))=(1, (2, 3))): return lambda (x, y), z: x",
    "True, False = 1, 0",
    "from a import async\nb(async=1, nonlocal=2); await = 3",
    "if a:\n\tb\n        c",
]
NEW = [
    "type Pair[T] = tuple[T, T]",
    "type Name = str",
    "def g[T: int, *Ts, **P](a: T): pass",
    "class A[T = int, U: str = str, *Ts = *tuple[int]](B): pass",
    "async def g[T = int](a=1): await a",
    'a = f"{b["#"]!r:>{width}} {f"{c}"}"',
    "a = f'{'\\n'.join(b)}'",
    'a = f"{b["c"] = !s} {b=:=^9} {b!a}"',
    'a = f"{b +  # why\n  c}"',
    'a = t"{b = }" rt"\\{c}"',
    "try: pass\nexcept A, B, C: pass",
    "try: pass\nexcept* A: pass",
    "match a:\n    case [1, *b] if (c := b): pass",
    "a = (b.\nc +\n  d)",
    "a = *[1], *(2, 3)",
    "with (a as b, c as d,): pass",
]
NEVER = [
    "a = 1\n  b = 2",
    "if a:\nb = 2",
    "if a:\n        b\n    c",
    "else: pass",
    "try: pass",
    "a = (1",
    "a = 'b",
    "a = '''b'",
    "def g(()): pass",
    'a = f"{b +}"',
    'a = f"{}"',
    'a = f"{b!}"',
    'a = f"{b!repr}"',
    'a = f"{b=c}"',
    'a = f"b}"',
    "g(a=1, b)",
    "def g(a=1, b): pass",
    "g() = 1",
    "a = print 'b'",
    "g(print 'b')",
    "a = 089",
    "<<<<<<< HEAD",
    "a = \0",
    # Each line is Python, but of no one version.
    "print 'a'\nb = f'{c}'",
    "print 'a'\ndef g(b: int): pass",
    "print 'a'\ntype B = int",
]


def in_function(code):
    indent = "\t" if "\t" in code else "    "
    body = "".join(f"{indent}{line}\n" for line in code.split("\n"))
    return f"def f():\n{body}def last(): pass\n".encode()


@pytest.mark.parametrize("code", OLD + NEW)
def test_python_of_any_version_is_read(code):
    for source in (
        f"{code}\ndef last(): pass\n".encode(),
        in_function(code.replace("\t", " " * 8)),
    ):
        assert PYTHON.faulty_line(source, None, None) is None
        assert PYTHON.outliner()(source).parts[-1].owner.method == "last"


def test_a_line_that_continues_left_of_its_block_is_read():
    source = b"class A:\n    def f(self):\n        return (a.\nb +\n  c)\n    def g(self): pass\n"
    parts = PYTHON.outliner()(source).parts
    assert [(p.owner.method, p.lines[-1]) for p in parts] == [(None, 1), ("f", 5), ("g", 6)]


@pytest.mark.parametrize("code", NEVER)
def test_what_no_python_reads_is_faulty(code):
    assert PYTHON.faulty_line(f"{code}\n".encode(), None, None)


def test_a_fault_in_old_or_new_python_is_found_at_its_own_line():
    for first in ("print 'a'", "type A = int"):
        assert PYTHON.faulty_line(f"{first}\n\nb = 1\n  c = 2\n".encode(), None, None) == 4
    future = b"from __future__ import print_function\nprint 'a'\n"
    assert PYTHON.faulty_line(future, None, None) == 2


def test_why_a_file_is_not_read():
    deep, babble = b"a = " + b"1 + " * 6000 + b"1\n", b"g(" * 20_000
    assert [PYTHON.outliner()(source) for source in (deep, babble)] == [None, None]
    assert [PYTHON.why_unread(source) for source in (deep, babble)] == [TOO_DEEP, UNPARSABLE]


def tree_of(source):
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(source))
    except SyntaxError:
        return None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a = 'b'", 'a = """b"""'),
        ("a = 'it\\'s' r'\\d' '\\x41\\n'", 'a = """it\'s\\\\dA\n"""'),
        ("a = f'{b[\"c\"]}' '{'", "a = f\"{b['c']}{{\""),
        ("a = 0XFF + 1_000", "a = 0xff + 1000"),
        ("a = b + \\\n  c", "a = (\n  b + c  # why\n)"),
        ("if (a and b) or (not c): d; e", "if a and b or not c:\n\td\n\te"),
        ("g(a, [b, c,], {d: e,},)", "g(a, [b, c], {d: e})"),
        ("for (a, b) in (c, d): return (a, b)", "for a, b in c, d: return a, b"),
        ("class A(): pass", "class A: pass"),
        ("with (a as b, c as d,): pass", "with a as b, c as d: pass"),
        ("a = (b * c) + (d.e)(f)", "a = b * c + d.e(f)"),
        ("if lambda: a: b", "if lambda: a:\n b"),
        ("g((a for a in b), 1e-6, .5)", "g((a for a in b), 1e-06, 0.5)"),
        ("g((a for a in b))", "g(a for a in b)"),
        ("g([a for a in b])", "g(a for a in b)"),
        ("a = 1", "a = 1.0"),
        ("a = (1,)", "a = (1)"),
        ("a[1,]", "a[1]"),
        ("g((a, b))", "g(a, b)"),
        ("assert (a, b)", "assert a, b"),
        ("a = b in (c, d)", "a = b in c, d"),
        ("a - (b - c)", "a - b - c"),
        ("(a < b) < c", "a < b < c"),
        ("(a ** b) ** c", "a ** b ** c"),
        ("-(a // b)", "-a // b"),
        ("(-a) ** b", "-a ** b"),
        ("a is (not b)", "a is not b"),
        ("a is not (b == c)", "a is not b == c"),
        ("(a if b else c) if d else e", "a if b else c if d else e"),
        ("(await a).b", "await a.b"),
        ("(lambda: a)()", "lambda: a()"),
        ("(... + a) * b", "... + a * b"),
        ("a = '\\n'", "a = r'\\n'"),
        ("a = '{b}'", "a = f'{b}'"),
        ("a = 'b'", "a = b'b'"),
        ("a = 'b  c'", "a = 'b c'"),
        ("a = '#b'", "a = '#c'"),
        ("if a:\n  b\n  c", "if a:\n  b\nc"),
        ("if a:\n  if b: c\n  else: d", "if a:\n  if b: c\nelse: d"),
    ],
)
def test_tokens_are_equal_just_where_cpythons_trees_are(one, other):
    trees = tree_of(one), tree_of(other)
    assert all(trees)
    assert (PYTHON.tokens(one.encode()) == PYTHON.tokens(other.encode())) == (trees[0] == trees[1])


@pytest.mark.parametrize("module", [argparse, dataclasses, random])
def test_real_code_keeps_its_tokens_when_cpython_writes_it_anew(module):
    def functions(source):
        parts = PYTHON.outliner()(source).parts
        return [(p.owner, PYTHON.tokens(p.text)) for p in parts if p.owner.method]

    source = Path(module.__file__).read_bytes()
    pairs = list(
        zip(functions(source), functions(ast.unparse(ast.parse(source)).encode()), strict=True)
    )
    # The rest have `elif` for `else: if`, or another spelling inside an f-string's field.
    assert sum(one == other for one, other in pairs) > 0.9 * len(pairs)


def test_a_mutated_file_is_faulty_just_where_cpython_says_so():
    source = Path(random.__file__).read_bytes()
    lines, chance, outline = source.split(b"\n"), random.Random(1), PYTHON.outliner()
    base, verdicts = outline(source), set()
    for _ in range(60):
        at = chance.randrange(len(lines))
        line = lines[at]
        changed = chance.choice([b"  " + line, line[4:], line[:-1], b"", line + b"\n" + line])
        mutant = b"\n".join([*lines[:at], changed, *lines[at + 1 :]])
        is_faulty = bool(PYTHON.faulty_line(mutant, outline(mutant), base))
        assert is_faulty == (not tree_of(mutant)), (at, changed)
        verdicts.add(is_faulty)
    assert verdicts == {False, True}
