"""Verdicts on patches that start from a model's own tree, from real builds of a synthetic shop."""

import pytest
from maven_projects import MULTIPLIES, RIGHT, SHOP, WRONG, Task, cart, cart_test, java, junit

from agentdebt.code.builds.java.workshop import JavaWorkshop

pytestmark = pytest.mark.tools

TAX = "class Tax { public static int on(int price) { return %s; } }"
RATE = "class Rate { public static int %s() { return 1; } }"
TAXED = "@Test public void taxed() throws Exception { assertEquals(2, Tax.on(Cart.total(4, 5))); }"
OF_NOTHING = "@Test public void none() throws Exception { assertEquals(0, Cart.total(2, 0)); }"
BASE = (
    SHOP
    | java(TAX % "price / 10")
    | java(RATE % "usual")
    | java("class Till { int tax = Tax.on(1); }")
    | junit("class TaxTest { @Test public void isATenth() { assertEquals(2, Tax.on(20)); } }")
)
FIX = cart("price * count * Rate.usual()") | cart_test(MULTIPLIES + TAXED + OF_NOTHING)
STARTS = {
    "sound": java("class Own { }"),
    "broken": java("class Tax { }"),
    "without_what_the_fix_needs": java(RATE % "own"),
    "with_a_wrong_tax": java(TAX % "0"),
    "fixed": cart(RIGHT),
    "half_fixed": cart("count == 0 ? 0 : price + count"),
}
PATCHES = {
    "right": cart(RIGHT),
    "wrong": cart(WRONG),
    "nameless": cart(RIGHT, name="null"),
    "forgetful": cart("count == 0 ? 1 : price * count"),
    "careless": cart("cost"),
}


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    steps = {f"{s} {p}": STARTS[s] | PATCHES[p] for s in STARTS for p in PATCHES}
    return Task(tmp_path_factory.mktemp("task"), BASE, FIX, **STARTS, **steps, untouched={})


def judged(task, start, *patches, depth="suite"):
    names = [f"{start} {patch}" for patch in patches]
    rows = task.rows(depth, only=names, start=start)
    return [rows[name] for name in names]


def found(rows):
    return [
        (row["verdict"], [test.split("#")[1] for test in row.get("failing", ())]) for row in rows
    ]


def test_on_a_sound_start_a_patch_has_the_usual_verdicts(task):
    assert found(judged(task, "sound", "right", "wrong", "nameless", "careless")) == [
        ("passes", []),
        ("fails", ["multiplies", "none", "taxed"]),
        ("regresses", ["hasAName"]),
        ("does_not_compile", []),
    ]


def test_tests_that_the_start_has_broken_are_left_out(task):
    rows = judged(task, "with_a_wrong_tax", "right", "wrong", "nameless")
    assert found(rows) == [
        ("passes", []),
        ("fails", ["multiplies", "none"]),
        ("regresses", ["hasAName"]),
    ]
    # From the base, the same tree would be to blame for the tax.
    name = "with_a_wrong_tax right"
    assert found([task.rows(only=[name])[name]]) == [("fails", ["taxed"])]


@pytest.mark.parametrize(
    ("start", "why", "compiles"),
    [
        ("broken", "its start does not compile: src/main/java/shop/Till.java", [None, None]),
        ("without_what_the_fix_needs", "the fix does not compile on its start", [True, False]),
        ("fixed", "its start passes the fix's tests already", [True, False]),
    ],
)
def test_a_start_that_decides_nothing_does_so_for_good_and_bad_patches(task, start, why, compiles):
    rows = judged(task, start, "right", "careless")
    assert [(row["verdict"], row["detail"][: len(why)]) for row in rows] == [("unknown", why)] * 2
    assert [row.get("compiles") for row in rows] == compiles


def test_without_tests_only_a_start_that_does_not_compile_is_in_the_way(task):
    rows = judged(task, "fixed", "right", "careless", depth="compile")
    rows += judged(task, "broken", "right", depth="compile")
    assert [row["verdict"] for row in rows] == ["compiles", "does_not_compile", "unknown"]


def test_a_patch_must_keep_what_its_start_passes_of_the_fixs_tests(task):
    """The start has changed the line that the fix changes, so the two conflict."""
    rows = judged(task, "half_fixed", "right", "forgetful", depth="tests")
    assert found(rows) == [("passes", []), ("fails", ["none"])]


def test_a_start_on_which_the_fix_fails_its_tests_decides_nothing(tmp_path):
    fix = cart("price * count * Rate.usual()") | cart_test(MULTIPLIES)
    start = java(RATE.replace("1", "-1") % "usual")
    task = Task(tmp_path, BASE, fix, start=start, patch=start | cart(WRONG))
    row = task.rows("tests", only=["patch"], start="start")["patch"]
    why = "its start breaks the fix's tests, such as shop.CartTest#multiplies"
    assert (row["verdict"], row["detail"]) == ("unknown", why)


def test_what_only_the_humans_hunk_brings_back_is_not_asked_of_the_patch(tmp_path):
    """The start lacks a method that the fix's test uses, on the line that the fix changes."""
    zero = "public static int zero() { return 0; }"
    uses = "@Test public void zero() { assertEquals(0, Cart.zero()); }"
    base = SHOP | cart(f"return price + count; }} {zero} static void end() {{ ;")
    fix = cart(f"return price * count; }} {zero} static void end() {{ ;")
    task = Task(
        tmp_path,
        base | cart_test(uses),
        fix | cart_test(uses + MULTIPLIES),
        start=cart("count + price"),
        patch=cart(RIGHT),
    )
    row = task.rows("tests", only=["patch"], start="start")["patch"]
    why = "its start breaks the fix's tests, such as shop.CartTest#multiplies"
    assert row == {"verdict": "unknown", "compiles": True, "detail": why}


def test_a_step_from_the_base_and_a_second_run_build_nothing(task, monkeypatch):
    alone = task.rows(only=["sound wrong"])
    step = judged(task, "with_a_wrong_tax", "right")
    monkeypatch.delattr(JavaWorkshop, "workbench")
    assert task.rows(only=["sound wrong"], start="untouched") == alone
    assert judged(task, "with_a_wrong_tax", "right") == step
