"""Every verdict and column, from real builds and tests of a synthetic project."""

import pytest
from maven_projects import (
    FIX,
    MULTIPLIES,
    RIGHT,
    SHOP,
    WRONG,
    Task,
    cart,
    cart_test,
    java,
    junit,
    verdicts,
)

from agentdebt.code.builds.config import BuildKeys, TestLimits
from agentdebt.code.builds.java.workshop import JavaWorkshop
from agentdebt.code.builds.workbench import CannotJudgeError, Compilation
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.verification.project import Settings, open_verifier

DECIDING = "shop.CartTest#multiplies"
BUILT = {"compiles": True, "own_tests_compile": True}
TAX = "class Tax { public static int on(int price) { return %s; } }"
BASE = (
    SHOP
    | java(TAX % "price / 10")
    | junit(
        """class TaxTest {
            @Test public void isATenth() { assertEquals(2, Tax.on(20)); }
            @Test public void failsOnTheFixToo() { assertEquals(3, Tax.on(20)); } }"""
    )
    | junit("class StaleTest { Gone gone; }")
)


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return Task(
        tmp_path_factory.mktemp("task"),
        BASE,
        right=cart(RIGHT),
        wrong=cart(WRONG),
        regresses=cart(RIGHT) | java(TAX % "0"),
        broken=cart("cost"),
        with_a_broken_test=cart(RIGHT) | junit("class OwnTest { int cost = Cart.cost(); }"),
        only_notes={"NOTES.md": "Done."},
    )


def test_every_column_of_each_verdict(task):
    passes = BUILT | {"verdict": "passes", "fix_tests_pass": True, "regressions": 0}
    fails = BUILT | {"verdict": "fails", "fix_tests_pass": False, "failing": [DECIDING]}
    unknown_name = "src/%s/java/shop/%s: cannot find symbol; symbol: %s; location: class shop.Cart"
    assert task.rows() == {
        "human": passes | {"deciding_tests": [DECIDING]},
        "right": passes,
        "wrong": fails
        | {"detail": f"{DECIDING}: java.lang.AssertionError: expected:<6> but was:<-1>"},
        "regresses": passes
        | {
            "verdict": "regresses",
            "regressions": 1,
            "failing": ["shop.TaxTest#isATenth"],
            "detail": "shop.TaxTest#isATenth: java.lang.AssertionError: expected:<2> but was:<0>",
        },
        "broken": {
            "verdict": "does_not_compile",
            "compiles": False,
            "detail": unknown_name % ("main", "Cart.java:3", "variable cost"),
        },
        "with_a_broken_test": passes
        | {
            "own_tests_compile": False,
            "detail": unknown_name % ("test", "OwnTest.java:4", "method cost()"),
        },
        "only_notes": fails
        | {"detail": f"{DECIDING}: java.lang.AssertionError: expected:<6> but was:<5>"},
    }


def test_with_only_the_fixs_tests_no_regression_is_seen(task):
    rows = task.rows("tests", only=["regresses"])
    assert rows["regresses"] == BUILT | {"verdict": "passes", "fix_tests_pass": True}
    assert "regressions" not in rows["human"]


def test_with_only_the_compiler_a_wrong_patch_compiles(task):
    rows = task.rows("compile", only=["wrong", "broken"])
    assert rows["human"] == rows["wrong"] == BUILT | {"verdict": "compiles"}
    assert rows["broken"]["verdict"] == "does_not_compile"


def test_a_patch_without_a_tree(task):
    patches = {name: {"tree": None, "status": name} for name in ("unappliable", "missing")}
    trees = {"issue": "7", "base_tree": task.trees.base, "human_tree": task.trees.human}
    with (
        open_sources(task.store, {}) as sources,
        open_verifier(sources, Settings("compile", BuildKeys(), TestLimits()), task.cache) as own,
    ):
        rows = own.rows(trees, patches)
    assert [(row["issue"], row["model"], row["verdict"], row.get("compiles")) for row in rows] == [
        ("7", "human", "compiles", True),
        ("7", "unappliable", "does_not_compile", False),
        ("7", "missing", "unknown", None),
    ]


def test_a_verdict_is_found_once_for_a_tree_and_its_settings(tmp_path, monkeypatch):
    task = Task(tmp_path, {"a": "1"}, {"a": "2"}, one={"a": "3"}, same={"a": "3"}, odd={"a": "4"})
    compiled = []

    class Bench:
        unusable = None

        def compile(self, tree):
            compiled.append(tree)
            if tree == task.patches["odd"]:
                raise CannotJudgeError("not today")
            return Compilation(False, error="in the file caf\udce9")

    def judged(**settings):
        compiled.clear()
        rows = task.rows(**settings)
        assert rows["one"] == rows["same"]
        assert rows["one"]["detail"] == "in the file caf\\udce9"
        return compiled

    monkeypatch.setattr(JavaWorkshop, "workbench", lambda *_: Bench())
    everything = [task.trees.human, task.patches["one"], task.patches["odd"]]
    assert judged() == everything
    assert judged() == everything[2:]  # What is unknown is tried again.
    for pack in (packs := list((task.cache / "verdicts").iterdir())):
        pack.write_bytes(pack.read_bytes()[:-1])
    with pytest.raises(UserError, match=r"\.pack is damaged; delete it"):
        judged()
    for pack in packs:
        pack.unlink()
    assert judged() == everything
    for other in ({"limits": {"seconds": 9}}, {"build": {"jdk": 11}}, {"listed": ["shop.A"]}):
        assert judged(**other) == everything


def test_a_patch_must_match_the_humans_api(tmp_path, task):
    half = "public static int %s(int price) { return price / 2; }"
    fix = cart("price + count", more=half % "half") | cart_test(
        "@Test public void halves() { assertEquals(2, Cart.half(4)); }"
    )
    patches = {name: cart("count + price", more=half % name) for name in ("half", "halved")}
    rows = Task(tmp_path, SHOP, fix, task.cache, **patches).rows("tests")
    assert verdicts(rows) == {"human": "passes", "half": "passes", "halved": "fails"}
    assert rows["human"]["deciding_tests"] == ["shop.CartTest#halves", "shop.CartTest#hasAName"]
    assert rows["halved"].items() > BUILT.items()
    assert "the test does not compile" in rows["halved"]["detail"]
    assert "symbol: method half(int)" in rows["halved"]["detail"]


def test_a_test_decides_in_the_unchanged_classes_that_inherit_it(tmp_path, task):
    contract = "abstract class Contract { %s }"
    base = SHOP | junit(contract % "") | junit("class BasketTest extends Contract { }")
    base |= junit("class Middle extends Contract { }") | junit("class BagTest extends Middle { }")
    fix = cart("price * count") | junit(contract % MULTIPLIES)
    deciding = Task(tmp_path, base, fix, task.cache).rows("tests")["human"]["deciding_tests"]
    assert deciding == [f"shop.{name}#multiplies" for name in ("BagTest", "BasketTest", "Middle")]


def test_a_benchmark_names_a_test_that_the_fix_does_not_touch(tmp_path, task):
    base = SHOP | junit(f"class EarlierTest {{ {MULTIPLIES} }}")
    own = Task(tmp_path, base, FIX, task.cache)
    rows = own.rows("tests", listed=["src:shop.EarlierTest"])
    assert rows["human"]["deciding_tests"] == ["shop.EarlierTest#multiplies"]


def test_a_fix_without_tests_lets_every_patch_only_compile(tmp_path, task):
    rows = Task(tmp_path, SHOP, cart("price * count"), task.cache, wrong=cart(WRONG)).rows()
    assert rows["human"] == rows["wrong"] == BUILT | {"verdict": "compiles"}


def test_a_base_that_does_not_build_is_no_patchs_failure(tmp_path, task):
    base = SHOP | java("class Till extends absent.Machine { }")
    rows = Task(tmp_path, base, FIX, task.cache, right=cart(RIGHT), broken=cart("cost")).rows()
    assert verdicts(rows) == {"human": "unknown", "right": "unknown", "broken": "does_not_compile"}
    assert rows["right"]["detail"].startswith("the base does not build: src/main/java/shop/Till")
