"""What `syntax` and `architecture` measure in Python. Expected values are counted by the rules."""

from math import log2, sqrt
from textwrap import dedent, indent

import pytest
from measuring import PlainFacts, fresh_facts, from_nothing, of_entities

from agentdebt.code.analyzers.readers import reading_of
from agentdebt.code.analyzers.syntax.files import FileReader
from agentdebt.code.analyzers.syntax.smells import SMELLS
from agentdebt.code.languages.python.language import PYTHON


def encoded(files):
    files = {"m.py": files} if isinstance(files, str) else files
    return {path: dedent(text).lstrip("\n").encode() for path, text in files.items()}


def values(files, name="syntax"):
    return from_nothing(encoded(files), name, language=PYTHON)


def entities(files):
    return of_entities(encoded(files), language=PYTHON)


def function(body, parameters="a"):
    return f"def f({parameters}):\n{indent(body, ' ')}\n"


def picked(found, expected):
    return {name: found[name] for name in expected}


def linked(files):
    facts = {path: fresh_facts(source, PYTHON) for path, source in encoded(files).items()}
    resolver = reading_of(PYTHON).resolver(PlainFacts(facts))
    for path in facts:
        resolver.put(path, path)
    return resolver.relink()


@pytest.mark.parametrize(
    ("body", "cyclomatic", "cognitive", "nesting"),
    [
        ("raise E", 1, 0, 0),
        ("if a: x()\nelif b: y()\nelse: z()", 3, 3, 1),
        ("if a: x()\nelse:\n if b: y()", 3, 4, 2),
        ("for x in a:\n while b: y()\nelse: z()", 4, 4, 2),
        ("try:\n if a: x()\nexcept E:\n if b: y()\nelse: z()\nfinally: w()", 5, 5, 2),
        ("try: x()\nexcept* E: y()", 2, 1, 1),
        ("with a:\n if b: x()", 2, 1, 1),
        ("return a and b and c or d", 4, 2, 0),
        ("return a and not (b and c)", 3, 2, 0),
        ("return (a if b else c) if d else e", 3, 3, 2),
        ("return [x for y in a if y for x in y]", 4, 0, 0),
        ("assert a and b", 2, 1, 0),
        ("match a:\n case 1: x()\n case y if y: x()\n case _: z()", 3, 1, 1),
        ("return lambda: a if b else c", 2, 2, 2),
        ("def g():\n if a: x()\nreturn g", 2, 2, 2),
        ("return f(a - 1)", 1, 1, 0),
        ("from other import f\nreturn f(a)", 1, 0, 0),
        ("print 'old', a or b", 2, 1, 0),
    ],
)
def test_complexity(body, cyclomatic, cognitive, nesting):
    expected = {"cyclomatic": cyclomatic, "cognitive": cognitive, "nesting": nesting}
    assert picked(entities(function(body))["m#f"], expected) == expected


def test_the_same_code_has_the_same_values_in_both_languages():
    java = b"""class A extends B {
        int n;
        int f(int a, C c) {
            for (int x : c.all) {
                if (x > 7 && a > 0) n = x;
                else if (x < 0) return f(x, c);
                else try { C.go(); } catch (E e) { } }
            return n; }
        void g() { n = 1; } }
    class B {} class C {}"""
    python = """
    class A(B):
        n: int
        def f(self, a, c: C):
            for x in c.all:
                if x > 7 and a > 0: self.n = x
                elif x < 0: return self.f(x, c)
                else:
                    try: C.go()
                    except E: pass
            return self.n
        def g(self): self.n = 1
    class B: pass
    class C: pass
    """
    names = "cyclomatic cognitive nesting loops returns statements magic_numbers methods parameters"
    names += " fields cbo rfc dit lcom tcc foreign_data design_smells empty_catches local_variables"
    expected = picked(of_entities({"A.java": java})["A"], names.split())
    assert picked(entities(python)["m.A"], expected) == expected
    assert all(value or name == "lcom" for name, value in expected.items())


def test_docstrings_are_comments():
    source = '''
    """The module.

    TODO: more.
    """
    from a import (
        b,  # why
        c)

    def f():
        "Says nothing."
        return """text
        # no comment
        """ \\
            + b
    '''
    expected = {"lines": 14, "code_lines": 8, "comment_lines": 6, "admitted_debt": 1}
    expected |= {"imports": 2, "statements": 1, "max_method_lines": 5}
    assert picked(values(source), expected) == expected


def test_halstead_counts_the_header_and_no_docstring():
    found = values('def f(a):\n "Doc."\n return a + 1\n')  # def ( : return +, and f a a 1
    assert (found["halstead_length"], found["halstead_vocabulary"]) == (9, 8)
    assert found["halstead_volume"] == pytest.approx(9 * log2(8))
    assert found["halstead_difficulty"] == pytest.approx(5 / 2 * 4 / 3)


def test_code_outside_functions_belongs_to_the_module_or_its_class():
    found = entities(
        """
        import os
        LIMIT = 7 if os.name else 8
        if LIMIT:
            for n in range(9):
                print(n)
            def f():
                if LIMIT: pass
        else:
            class A:
                x = LIMIT or 3
        """
    )
    expected = {"cyclomatic": 5, "cognitive": 6, "code_lines": 7, "methods": 1, "magic_numbers": 1}
    assert picked(found["m"], expected) == expected
    assert (found["m#f"]["cyclomatic"], found["m.A"]["cyclomatic"]) == (2, 1)


def test_a_module_without_code_of_its_own_is_no_class():
    assert entities('"""Doc."""\nimport os\nclass A: pass\n').keys() == {"m.A"}


def test_definitions_of_one_name_add_up():
    found = entities("class B: pass\nclass A(B):\n def f(s): pass\nclass A(B):\n def f(s): pass\n")
    assert picked(found["m.A"], ["methods", "cbo", "dit"]) == {"methods": 2, "cbo": 1, "dit": 2}


def fields(count):
    return "class A:\n def __init__(self):\n" + "".join(f"  self.x{n} = 0\n" for n in range(count))


# Each has the code for a count, and the largest count that is no smell.
SMELLY = {
    "long_methods": (lambda n: function("x()\n" * (n - 1)), 50),
    "complex_methods": (lambda n: function("if a: x()\n" * (n - 1)), 10),
    "deeply_nested_methods": (
        lambda n: "".join(f"{' ' * at}if a:\n" for at in range(n)) + " " * n + "x()",
        3,
    ),
    "long_parameter_lists": (
        lambda n: f"class A:\n def f(self, {', '.join('abcdefg'[: n - 1])}, *rest): pass",
        5,
    ),
    "complex_conditionals": (lambda n: function(f"while a{' or a' * n}: x()"), 2),
    "empty_catches": (lambda n: function(f"try: x()\nexcept E: {['y()', 'pass'][n]}"), 0),
    "missing_defaults": (lambda n: function(f"match a:\n case {['_', 'None'][n]}: x()"), 0),
    "message_chains": (lambda n: function(f"a.get_b(){'.c' * (n - 1)}.go(os.b.c.d.e.f)"), 3),
    "feature_envy": (lambda n: function("".join(f"x(a.b{at})\n" for at in range(n))), 5),
    "large_classes": (lambda n: "x()\n" * n, 500),
    "god_classes": (
        lambda n: "class A:\n" + "".join(f" def f{at}(s, a): return a.b{at}\n" for at in range(n)),
        46,
    ),
    "data_classes": (fields, 5),
}


@pytest.mark.parametrize("smell", SMELLS)
def test_a_smell_starts_above_its_threshold(smell):
    code, most = SMELLY[smell]
    assert values(code(most))["design_smells"] == 0
    found = values(code(most + 1))
    assert found[smell] == found["design_smells"] == 1


def test_a_class_that_is_declared_to_hold_data_is_no_smell():
    assert values("@dataclasses.dataclass(frozen=True)\n" + fields(9))["data_classes"] == 0


def test_erosion_is_the_share_of_mass_in_complex_methods():
    python = function("if a: x()\n" * 10) + function("if a: x()\n" * 9)
    methods = ("void f() {" + "\nif (a) x();" * count + " }\n" for count in (10, 9))
    java = {"A.java": f"class A {{ {''.join(methods)} }}".encode()}
    for found in (values(python), from_nothing(java)):
        assert found["erosion"] == pytest.approx(11**1.5 / (11**1.5 + 10**1.5))
        assert found["cognitive_erosion"] == 0
        assert found["cognitive_erosion_count"] == pytest.approx(10 * sqrt(11) + 9 * sqrt(10))
    assert "erosion" not in values("x = 1")


def test_imports_docstrings_and_comments_are_no_duplicates():
    head = '"""Doc."""\n' * 120 + "".join(f"from a import b{n}\n" for n in range(40))
    body = "".join(f"x{n} = y + {n}\n" for n in range(20))  # 100 tokens
    assert values({"a.py": head, "b.py": head})["duplicated_lines"] == 0
    assert values({"a.py": body, "b.py": body[:-5] + "\n"})["duplicated_lines"] == 0
    found = values({"a.py": body, "b.py": "if z:\n" + indent(body, " ").replace("\n", " # c\n")})
    assert (found["duplicated_lines"], found["duplicated_tokens"]) == (40, 200)


SHOP = {
    "src/shop/__init__.py": "from .core import *\nfrom .util import helper as help_out",
    "src/shop/core/__init__.py": "from .base import Base, LIMIT\nfrom .. import *",
    "src/shop/core/base.py": "LIMIT = 1\nclass Base(object):\n class Inner: pass",
    "src/shop/util.py": "def helper(): pass",
    "src/shop/json.py": "",
    "src/shop/plain/leaf.py": "",
    "tests/support.py": "",
    "tests/data/yaml.py": "",
}


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("src/shop/a.py", "import shop.core.base", ["src/shop/core/base.py"]),
        ("src/shop/a.py", "from shop.core import base", ["src/shop/core/base.py"]),
        ("src/shop/a.py", "from shop.core import Base", ["src/shop/core/__init__.py"]),
        (
            "src/shop/a.py",
            "from . import (util as u, X)",
            ["src/shop/__init__.py", "src/shop/util.py"],
        ),
        ("src/shop/core/a.py", "def f():\n if x: from ..util import *", ["src/shop/util.py"]),
        ("src/shop/core/a.py", "from ...shop import util; x = 1", ["src/shop/util.py"]),
        ("src/shop/a.py", "from shop.plain import leaf", ["src/shop/plain/leaf.py"]),
        ("src/shop/a.py", "import json, util, yaml, support\nfrom ..... import x", []),
        ("src/shop/a.py", '"""\nimport shop\n"""\n# import shop', []),
        (
            "tests/deep/test_a.py",
            "import support, shop",
            ["src/shop/__init__.py", "tests/support.py"],
        ),
    ],
)
def test_an_import_depends_on_the_file_that_it_names(path, code, expected):
    assert sorted(linked(SHOP | {path: code})[path].depends_on) == expected


@pytest.mark.parametrize(
    ("imports", "used", "expected"),
    [
        ("from shop import Base", "Base.Inner.x", ["shop.core.base.Base.Inner"]),
        ("from shop import *", "Base(), len(LIMIT)", ["shop.core.base.Base"]),
        ("import shop.util", "shop.help_out(), shop.util.helper", ["shop.util"]),
        ("import os, numpy as np", "np.sum(np.Array, np.MAX), os.Path", ["numpy", "numpy.Array"]),
        ("from shop import Base as a", "a.go()", []),
    ],
)
def test_coupling_follows_imports_to_the_definition(imports, used, expected):
    (own,) = linked(SHOP | {"m.py": f"{imports}\n{function(used)}"})["m.py"].classes.values()
    assert sorted(PYTHON.named(name, path or "") for name, path in own.uses) == expected


def test_inheritance_takes_the_longest_way_and_counts_every_base():
    code = "import shop\nclass A(shop.Base): pass\nclass B(dict, A[int], shop.Base): pass"
    found = entities(SHOP | {"m.py": code})
    assert [found[name]["dit"] for name in ("shop.core.base.Base", "m.A", "m.B")] == [1, 2, 3]
    assert found["shop.core.base.Base"]["noc"] == 2


def test_the_import_graph_has_packages_and_cycles():
    expected = {"file_dependencies": 4, "cliques": 1, "package_cycles": 1}
    expected["propagation_cost"] = (4 + 4 + 6) / 64
    assert picked(values(SHOP, "architecture"), expected) == expected


def test_a_reader_that_has_seen_other_versions_gives_the_same_facts():
    method = "def f(self, a):\n    return self.f(a.b)\n"
    versions = [method, f"class A:\n {method}", f"if x:\n {method}", f"if x:\n y = 1\n {method}"]
    reader = FileReader(PYTHON)
    for source in map(str.encode, versions * 2):
        assert reader.facts(source) == fresh_facts(source, PYTHON)
        assert reader.facts(source)["classes"]


@pytest.mark.parametrize("code", ["a" + ".b" * 2000, "a" + " or a" * 2000, "a" + "()" * 2000])
def test_generated_code_may_nest_deeper_than_the_stack(code):
    assert values(function(f"return {code}"))["methods"] == 1
