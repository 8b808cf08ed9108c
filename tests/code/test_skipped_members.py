"""A file's next version is read as if it were the first, though most of it is not parsed."""

import random
from collections import Counter

import pytest

from agentdebt.code.analyzers.syntax.files import FileReader
from agentdebt.code.languages.java import outline as java
from agentdebt.code.languages.java.measuring import reader as java_reader
from agentdebt.code.languages.python import outline as python
from agentdebt.code.languages.registry import named

JAVA = """package shop;
import java.util.List;
/** A cart. */
public class Cart {
    private int count;
    int size; int weight;
    /** Makes one. */
    Cart() { count = 1; }
    // TODO: more
    public int getCount() {
        return count;
    }
    @Deprecated
    void add(List<Item> items) {
        for (Item item : items) { count += item.getSize(); }
    }
    static class Item {
        int size;
        Item() { }
        int getSize() { return size; }
        int getCount() { return 3; }
    }
    void clear() { count = 0; }
    void again() { again();
}
    enum Kind {
        SMALL,
        LARGE { },
        HUGE;
        int rank;
        int rank() { return rank; }
        void none() { }
    }
    interface Priced {
        int FREE = 0;
        int price();
        int tax();
    }
}
"""
PYTHON = '''"""A cart."""
import os
LIMIT = 3
A = 1; B = 2
def first(a):
    return a.b
# TODO: more
@cache
def second():
    from os import path
    return first(LIMIT)
    # the end
import sys
OTHER = [
    1, 5,
]
class Cart(Base):
    """Holds items."""
    size = 0
    weight = 7
    def __init__(self):
        self.count = 1
    @property
    def total(self):
        if self.count:
            return self.size
    class Item:
        def size(self): return 1
        def count(self): return 2
    def clear(self):
        self.count = 0
    def again(self):
        self.again()
if os.name:
    def third(): pass
    def fourth(): pass
    class Inner:
        x = 1
        y = 2
        def z(self): pass
print(LIMIT)
def last(): pass
'''
# Lines that change what the lines after them are.
LINES = {
    "java": [
        *(
            "/*",
            "*/",
            "}",
            "{",
            "public",
            "@Test",
            '"""',
            ";",
            "int x =",
            "class Cart {",
            "void f() {",
        ),
        *(
            "enum Item {",
            "interface Item {",
            "class Other {",
            "Object o = new Object() {",
            "};",
            "",
        ),
    ],
    "python": [
        *('"""', "(", ")", "@wrapped", "if x:", "else:", "class Cart:", "class Other:", "def f():"),
        *("x = \\", "x = 1; \\", "x = 1 +", "pass", "# note", "try:", "finally: pass", ""),
        *("x,", "type(x)", "(x, y) = z", "if x: pass"),
    ],
}


def changed(chance, lines, key):
    lines = list(lines)
    for _ in range(chance.choice([1, 1, 2, 3])):
        at, to = chance.randrange(len(lines)), chance.randrange(len(lines))
        span = slice(at, at + chance.choice([1, 1, 2, 6]))
        match chance.randrange(5):
            case 0:
                del lines[span]
            case 1:
                lines[to:to] = lines[span]
            case 2:
                lines[span] = [
                    chance.choice([" " + own, "    " + own, own[4:]]) for own in lines[span]
                ]
            case _:
                lines.insert(at, " " * chance.choice([0, 2, 4, 8]) + chance.choice(LINES[key]))
    return lines


@pytest.mark.parametrize(("key", "text"), [("java", JAVA), ("python", PYTHON)])
def test_facts_and_outlines_equal_those_of_a_fresh_reader(key, text):
    chance, language, read = random.Random(0), named(key), Counter()
    reader, lines = FileReader(language), text.split("\n")
    for _ in range(200):
        for own in (lines, once := changed(chance, lines, key), changed(chance, once, key)):
            source = "\n".join(own).encode()
            facts, outline = reader.read(source)
            if own is not lines:
                assert (facts, outline) == FileReader(language).read(source), source.decode()
                read[isinstance(facts, dict)] += 1
    assert min(read[True], read[False]) > 50


@pytest.mark.parametrize(
    ("module", "text", "old", "new", "parsed_again"),
    [
        (java, JAVA, "count = 0;", "count = 2;\n", ["clear"]),
        (java, JAVA, "Makes one.", "Makes\n one.", []),
        (
            python,
            PYTHON,
            "self.count = 0",
            "self.count = 0\n        x()",
            ["clear", "third", "fourth"],
        ),
    ],
)
def test_shared_methods_are_not_parsed(module, text, old, new, parsed_again):
    parser, source = module.Reparser(), text.replace(old, new).encode()
    module.parse(text.encode(), parser)
    parsed = module.parse(source, parser)
    assert parsed.outline == module.parse(source).outline
    parts = zip(parsed.outline.parts, parsed.nodes, strict=True)
    assert [part.owner.method for part, node in parts if part.owner.method and node] == parsed_again


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("    def first(self):\n", "    def first(self):\n    if x: pass\n"),
        ("    def first():\n  a = 1\n", "    def first():\n  a = 1\n  b = 2\n"),
        ("size = 1\n", "a,\nsize = 1\n"),
        ("a.size,\n", "a.size,\nb = 1\n"),
        ("(a, b) = c\n", "type(a)\n(a, b) = c\n"),
        ("def first(): a,\nb: int\n", "def first(): a,\nb: int\nc(1)\n"),
    ],
)
def test_where_the_grammar_is_lenient_the_last_version_does_not_count(one, other):
    for last, source in ((one, other), (other, one)):
        reader, source = FileReader(named("python")), f"import os\n{source}".encode()
        assert isinstance(reader.facts(f"import os\n{last}".encode()), dict)
        assert reader.read(source) == FileReader(named("python")).read(source)


def test_a_class_that_becomes_a_record_is_read_anew():
    """The two have the same kind of body, but what is kept of a member goes by its class's kind."""
    body = b" {\n    int twice() { return 2; }\n    int thrice() { return 3; }\n}\n"
    reader, record = FileReader(named("java")), b"record Pair(int x)" + body
    reader.facts(b"class Pair" + body)
    assert reader.facts(record) == FileReader(named("java")).facts(record)


def test_a_failure_in_one_version_does_not_spoil_the_next(monkeypatch):
    read_member = java_reader.read_member

    def failing(node, part):
        if b"odd" in part.text:
            raise ValueError
        return read_member(node, part)

    monkeypatch.setattr(java_reader, "read_member", failing)
    reader = FileReader(named("java"))
    assert "ValueError" in reader.facts(JAVA.replace("private int count", "int odd").encode())
    assert reader.facts(JAVA.encode()) == FileReader(named("java")).facts(JAVA.encode())
