"""The contract of entities for Python, and the roles of its files."""

from functools import partial

import pytest

from agentdebt.code.analyzers.facts import facts_of
from agentdebt.code.config import RoleGlobs
from agentdebt.code.languages.outline import IMPLICIT, IMPLICIT_PACKAGE
from agentdebt.code.languages.python.language import PYTHON
from agentdebt.code.sources import Sources
from agentdebt.replay.analysis.localization import score_localization
from agentdebt.replay.cases.code_diff import code_diff
from agentdebt.replay.patches.files import declarations
from agentdebt.replay.patches.patches import Attempt, assess

PATH, TEST = "src/shop/core/cart.py", "tests/test_cart.py"
CART = '''"""A module."""
import os

LIMIT = 1
RATE = 2

if os.name:
    def home():
        return "here"
    SHELL = 3
else:
    def home():
        return "there"


@cached
async def unit_price(item):
    from a import b
    def inner():
        return lambda: 4
    for part in item:
        add(part)
        log(part)


class Cart(Base):
    """A class."""
    size = 5

    @property
    def total(self):
        """A method."""
        return self.a + 6

    @total.setter
    def total(self, value):
        self.a = 'seven'

    class Line:
        def cost(self): return 8
'''
MODULE = "shop.core.cart"


def assessed(repository, base, *patches):
    task = {"issue": "1", "base_tree": repository.tree(base)}
    trees = [repository.variant(files) for files in patches]
    sources = Sources(repository.store(), language=PYTHON)
    task["human_tree"] = trees[0]
    return sources, task, [assess(sources, [(task, Attempt(tree))], True) for tree in trees]


def innermost(rows):
    methods = {row["entity"] for row in rows if row["level"] == "method"}
    classes = {row["entity"] for row in rows if row["level"] == "class"}
    names = methods | classes - {name.partition("#")[0] for name in methods}
    return {name.removeprefix(MODULE) or "the module" for name in names}


EDITS = [
    ("LIMIT = 1", "LIMIT = 0", {"the module"}),
    ("LIMIT = 1\nRATE = 2", "RATE = 2\nLIMIT = 1", {"the module"}),
    ("if os.name", "if not os.name", {"the module"}),
    ("    SHELL = 3\nelse:", "if 0: pass\nelse:", {"the module"}),
    (
        '    def home():\n        return "there"',
        '    pass\ndef home():\n    return "there"',
        {"the module"},
    ),
    ('"there"', '"away"', {"#home"}),
    ("@cached", "@cached(1)", {"#unit_price"}),
    ("async def", "def", {"#unit_price"}),
    ("lambda: 4", "lambda: 0", {"#unit_price"}),
    ("        log(part)", "    log(part)", {"#unit_price"}),
    ("(Base)", "(Other)", {".Cart"}),
    ("size = 5", "size: int = 5", {".Cart"}),
    ("'seven'", "'six'", {".Cart#total"}),
    ("return 8", "return 0", {".Cart.Line#cost"}),
    ("        def cost", "        pass\n    def cost", {".Cart.Line#cost", ".Cart#cost"}),
    ("A m", "Another m", set()),
    ('    """A class."""\n', "    # A class.\n", set()),
    ("import os", "import os, re\nif TYPE_CHECKING:\n    from a import (b,\n  c)", set()),
    ("from a import b", "from c import b", set()),
    ("self.a + 6", "(self.a\n   + 6)", set()),
    ("self.a + 6", "self.a \\\n + 6", set()),
    ("'seven'", '"seven"', set()),
    ("LIMIT = 1\nRATE", "LIMIT = 1; RATE", set()),
    ("    ", "\t", set()),
    ("\n", "\r\n", set()),
    ("\n", "\r", set()),
]


def test_what_an_edit_touches(repository):
    patches = [{PATH: CART.replace(old, new)} for old, new, _ in EDITS]
    *_, found = assessed(repository, {PATH: CART}, *patches)
    assert [
        (*edit[:2], innermost(own.entities)) for edit, own in zip(EDITS, found, strict=True)
    ] == EDITS
    statuses = [own.patches[0]["status"] for own in found]
    assert statuses == ["applied" if wanted else "empty" for *_, wanted in EDITS]
    assert {(row["level"], row["entity"], row["root"]) for row in found[0].entities} == {
        ("package", "shop.core", "src"),
        ("class", MODULE, "src"),
    }


def test_another_encoding_touches_nothing(repository):
    text = "def café(): return 'привет'\n".replace("é", "я")
    base = {PATH: f"# coding: koi8-r\n{text}".encode("koi8-r")}
    *_, found = assessed(repository, base, {PATH: text.encode("utf-8-sig")}, {PATH: "a = 1\n"})
    assert [innermost(own.entities) for own in found] == [set(), {"#cafя"}]


def test_bad_indentation_breaks_a_file_and_is_located_by_its_line(repository):
    patch = {PATH: CART.replace("        log(part)", "      log(part)")}
    *_, (found,) = assessed(repository, {PATH: CART}, patch)
    assert found.patches[0]["status"] == "broken"
    assert f"line 23 of {PATH}" in found.patches[0]["detail"]
    assert innermost(found.entities_by_lines) == {"#unit_price"}


@pytest.mark.parametrize(
    ("path", "package", "module"),
    [
        ("sympy/core/expr.py", "sympy.core", "sympy.core.expr"),
        ("sympy/core/__init__.py", "sympy.core", "sympy.core"),
        ("src/_pytest/main.py", "_pytest", "_pytest.main"),
        ("lib/matplotlib/axes.py", "matplotlib", "matplotlib.axes"),
        ("numpy/lib/utils.py", "numpy.lib", "numpy.lib.utils"),
        ("packages/a/src/b/c.py", "b", "b.c"),
        ("google-cloud/google/cloud/a.py", "google.cloud", "google.cloud.a"),
        ("six.py", "(default)", "six"),
        ("src/six.py", "(default)", "six"),
    ],
)
def test_a_file_is_named_as_it_is_imported(path, package, module):
    assert [PYTHON.named(own, path) for own in (IMPLICIT_PACKAGE, IMPLICIT)] == [package, module]


def test_pages_and_declarations_name_entities_and_show_indentation(repository):
    patch = {PATH: CART.replace("        log(part)", "    log(part)").replace("A method", "Mine")}
    sources, task, (found,) = assessed(repository, {PATH: CART}, patch)
    (change,) = sources.changes(task["base_tree"], task["human_tree"])
    shown = [line.text for line in code_diff(sources, change).lines if line.kind != "kept"]
    assert shown == ["@@ cart#unit_price", "-        log(part)", "+    log(part)"]
    ((_, after),) = (own.values() for own in declarations(sources, task, found.patches[0]))
    assert after["package"] == "shop.core"
    assert list(after["declared"][3].values()) == ["method", f"{MODULE}#unit_price", 16, 23]


def test_the_search_finds_snake_case_and_equal_files_are_distinct_entities(repository, tmp_path):
    twin = "class A:\n    def f(self): pass\n"
    base = {PATH: CART, "src/shop/a.py": twin, "src/shop/b.py": twin}
    fix = {PATH: CART.replace("lambda: 4", "lambda: 0")}
    sources, task, found = assessed(repository, base, fix, {"src/shop/a.py": f"{twin}b = 1\n"})
    facts = partial(facts_of, store=sources.store, cache=tmp_path)
    authors = dict(zip(("human", "m"), found, strict=True))
    rows = score_localization(sources, facts, [task], {"1": "Implicit unitPrice"}, authors)
    counts = {
        (row["model"], row["level"]): [row[count] for count in ("tp", "fp", "fn", "tn")]
        for row in rows
        if (row["scope"], row["variant"]) == ("all", "registered")
    }
    assert counts["(bm25)", "method"] == [1, 0, 0, 5]
    assert counts["m", "class"] == [0, 1, 1, 5]  # of three modules and four classes
    assert counts["m", "package"] == [0, 1, 1, 0]


ROLES = {
    "production": """sympy/core/expr.py sympy/testing/pytest.py sympy/ntheory/primetest.py isympy.py
        xarray/testing.py pylint/testutils/lint_module_test.py django/test/client.py bin/tool.py
        src/_pytest/unittest.py sphinx/ext/doctest.py numpy/core/setup.py sympy/docs/a.py
        gallery/models.py shop/benchmarks/runner.py""",
    "test": """tests/utils.py testing/python/collect.py sympy/testing/tests/test_a.py conftest.py
        astropy/tests/helper.py a/b_test.py a/tests.py flask/testsuite/basic.py test_requests.py
        pylint/test/unittest_lint.py tests/testutils/a.py unit_tests/a.py tests/roots/a/conf.py""",
    None: """setup.py doc/conf.py docs/a/test_b.py examples/a.py benchmarks/a.py build/lib/a.py
        .tox/a.py env/lib/python3.9/site-packages/a.py galleries/examples/a_test.py setupext.py
        plot_types/basic/bar.py sympy/core/benchmarks/bench_arit.py""",
}


def test_the_roles_of_a_projects_files(repository):
    wanted = {path: role for role, paths in ROLES.items() for path in paths.split()}
    invalid = {"tests/data/error.py": None, "tests/test_error.py": "test", "a/b.py": "production"}
    tree = repository.tree(dict.fromkeys(wanted, "a = 1\n") | dict.fromkeys(invalid, "def a\n"))
    sources = Sources(repository.store(), language=PYTHON)
    assert {file.path: sources.role(file) for file in sources.files(tree)} == wanted | invalid


@pytest.mark.parametrize(
    ("base", "added"),
    [
        (
            "shop/a.py shop/tests/test_a.py",
            {
                "production": "shop/b.py shop/new/c.py shop/debug_view.py",
                "test": "shop/tests/test_b.py shop/new/tests/test_c.py conftest.py",
                "scratch": """reproduce.py test_fix.py b.py test_project/conf.py tests/test_fix.py
                    shop/test_fix.py shop/repro_12.py shop/a_orig.py shop/debug_script.py""",
            },
        ),
        ("shop/a.py shop/a_test.py", {"test": "shop/b_test.py tests/test_b.py"}),
        (
            "shop/cart.py shop/tests/test_cart.py bin/test_import.py",
            {
                "production": "shop/till_old.py shop/debug.py",
                "scratch": "shop/cart_old.py shop/cart.orig.py shop/test_a.py shop/script_repro.py",
                "test": "bin/test_more.py",
            },
        ),
        ("six.py", {"production": "seven.py src/a/b.py", "scratch": "test_fix.py script.py"}),
    ],
)
def test_the_roles_of_added_files(repository, base, added):
    wanted = {path: role for role, paths in added.items() for path in paths.split()}
    parent = repository.tree(dict.fromkeys(base.split(), ""))
    tree = repository.tree({p: "print(1)\n" if "script" in p else "a = 1\n" for p in wanted})
    changes = Sources(repository.store(), language=PYTHON).changes(parent, tree)
    assert {after.path: after.role for _, after in changes} == wanted


LIBRARY = "class TTestResult: ...\ndef t_test(a): return a\n"


def test_a_module_that_is_only_named_like_a_test_is_production(repository):
    tests = {
        "shop/a_test.py": "def test_a(): ...\n",
        "shop/b_test.py": "class Cart(absltest.TestCase): ...\n",
        "shop/c_tests.py": "import pytest\ndef helper(): ...\n",
        "shop/d_test.py": "class CartTest(Shared): ...\n",
        "shop/test_e.py": LIBRARY,
        "tests/t_test.py": LIBRARY,
    }
    library = {"stats/t_test.py": LIBRARY}
    base = repository.tree(tests | library)
    tree = repository.tree(tests | library | {"stats/quick_test.py": "def main(): ...\n"})
    sources = Sources(repository.store(), language=PYTHON)
    roles = {file.path: file.role for file in sources.of(base)}
    assert roles == dict.fromkeys(tests, "test") | dict.fromkeys(library, "production")
    # Nor does it show that tests lie beside the code there.
    assert [after.role for _, after in sources.changes(base, tree)] == ["scratch"]


@pytest.mark.parametrize(
    ("line", "added", "production"),
    [
        ("import os, helper as h", "helper.py other.py", "helper.py"),
        ("from .cart_old import a", "src/shop/core/cart_old.py", "src/shop/core/cart_old.py"),
        ("def f():\n    from .. import (\n test_a)", "src/shop/test_a.py", "src/shop/test_a.py"),
        ("from shop.repro import *", "src/shop/repro.py repro.py", "src/shop/repro.py"),
        ("from tests import aid", "tests/aid.py tests/test_aid.py", "tests/aid.py"),
        ("import examples.aid", "examples/aid.py", "examples/aid.py"),
        ("import new.a", "new/__init__.py new/a.py new/b.py", "new/__init__.py new/a.py"),
        ("import chain", "chain.py link.py helper.py", "chain.py link.py"),
        ("helper = 'import helper'  # import helper", "helper.py chain.py link.py", ""),
        ("import numpy", "venv/lib/site-packages/numpy/__init__.py", ""),
        ("pass", "os.py", ""),  # a stand-in for what the base imports already
        ("import mine, ignored", "mine.py ignored.py", ""),
    ],
)
def test_an_added_file_that_production_code_comes_to_import_is_production(
    repository, line, added, production
):
    base = {PATH: CART, TEST: ""}
    texts = {"chain.py": "import link\n", "link.py": "import chain\n"}
    patch = {PATH: f"{CART}{line}\n", TEST: "import helper, other\n"}
    patch |= {path: texts.get(path, "a = 1\n") for path in added.split()}
    parent, tree = repository.tree(base), repository.tree(base | patch)
    globs = RoleGlobs(scratch=["mine.py"], ignore=["ignored.py"])
    changes = Sources(repository.store(), globs, PYTHON).changes(parent, tree)
    found = {after.path for _, after in changes if after.role == "production"}
    assert found == {PATH, *production.split()}


def test_a_scratch_test_is_no_shipped_test(repository):
    fix, test = {PATH: CART.replace("= 1", "= 0")}, "def test_it(): assert 1\n"
    base = {PATH: CART, TEST: "", "src/shop/other.py": ""}
    patches = fix | {TEST: test}, fix | {"test_fix.py": test}, {"src/shop/other.py": "a = 1\n"}
    *_, found = assessed(repository, base, *patches, {PATH: CART.replace("A class", "Mine")})
    columns = "module_pair", "test_updated", "scratch_files", "similarity"
    assert [[own.patches[0][name] for name in columns] for own in found] == [
        ["matched", True, 0, 1],
        ["matched", False, 1, 1],
        ["build_only", None, 0, 0],
        ["not_applicable", None, 0, 0],
    ]
