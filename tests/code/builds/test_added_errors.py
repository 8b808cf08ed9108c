"""Without a usable build, an error counts only if no missing library can have caused it."""

import pytest
from maven_projects import Task, cart, java, verdicts

# Javac would accept all of this, and each of the sound patches, if it had the library.
BASE = (
    cart("price + count")
    | java(
        """class Till extends Machine {
            public static final int MOST = Machine.LIMIT;
            public static Kind kind() { return null; }
            public static void open() throws Jam { }
            public static void each(Visitor visitor) { }
            public static List<Coin> coins() { return null; }
        }""",
        imports="absent.*, java.util.List",
    )
    | java("class SmallTill extends Till { }")
    | java("class Version { String text = Generated.TEXT; }")
    | java("class Tax { public static int on(int price) { return 1; } }")
    | java("class Receipt { int tax = Tax.on(1); }")
    | java("class Ancient { int enum = 1; }")
)
SOUND = {
    "a_new_import": cart("Money.times(price, count)", imports="absent.Money"),
    "a_whole_package": cart("Money.times(price, count)", imports="absent.*"),
    "a_static_import": cart("times(price, count)", imports="static absent.Money.times"),
    "a_full_name": cart("absent.Money.ONE"),
    "an_inherited_method": cart("new SmallTill().serial()"),
    "an_inherited_interface": cart("Runnable task = new SmallTill(); return 1;"),
    "an_inherited_import": cart("serialOfAll()", imports="static shop.SmallTill.*"),
    "an_anonymous_heir": cart("new Till() { @Override public int serial() { return id(); } }.n"),
    "an_exception": cart("try { Till.open(); } catch (java.io.IOException jam) { } return 1;"),
    "an_enum": cart("switch (Till.kind()) { case LARGE: return 1; default: return 2; }"),
    "a_constant": cart("switch (count) { case Till.MOST: return 1; default: return 2; }"),
    "a_lambda": cart("Till.each(coin -> coin.flip()); return Till.coins().get(0).value();"),
    "a_generated_class": cart("Generated.TEXT.length()"),
    "a_class_of_an_older_java": cart("new Ancient().hashCode()"),
    "a_file_of_an_older_java": java("class Ancient { int enum = 2; }"),
}
BROKEN = {
    "syntax": (cart("price *"), "Cart.java:3: illegal start of expression"),
    "syntax_beside_a_library": (java("class Till extends Machine { int }"), "Till.java:2: <ident"),
    "a_name": (cart("cost"), "Cart.java:3: cannot find symbol; symbol: variable cost"),
    "a_method": (cart("Tax.off(1)"), "Cart.java:3: cannot find symbol; symbol: method off(int)"),
    "a_type": (cart('"six"'), "Cart.java:3: incompatible types"),
    "a_return": (cart("count++;"), "Cart.java:3: missing return statement"),
    "a_user": (java("class Tax { static void on() { } }"), "Receipt.java:2: method on in class"),
    "a_deletion": ({"src/main/java/shop/Tax.java": None}, "Receipt.java:2: cannot find symbol"),
}


@pytest.fixture(scope="module", params=[8, pytest.param(None, marks=pytest.mark.tools)])
def rows(request, tmp_path_factory):
    broken = {name: files for name, (files, _) in BROKEN.items()}
    task = Task(tmp_path_factory.mktemp("task"), BASE, cart("price * count"), **SOUND, **broken)
    return task.rows(build={"jdk": request.param})


def test_a_patch_that_adds_no_error_has_no_verdict_for_want_of_tests(rows):
    assert rows["human"] == {
        "verdict": "unknown",
        "compiles": True,
        "detail": "the base has no pom.xml at its top",
    }


def test_a_missing_library_is_never_a_patchs_failure(rows):
    assert verdicts({name: rows[name] for name in SOUND}) == dict.fromkeys(SOUND, "unknown"), {
        name: rows[name]["detail"] for name in SOUND if rows[name]["verdict"] != "unknown"
    }
    assert "compiles" not in rows["a_new_import"]
    assert "compiles" not in rows["a_file_of_an_older_java"]


@pytest.mark.parametrize("name", BROKEN)
def test_an_added_error_is_found(rows, name):
    assert (rows[name]["verdict"], rows[name].get("compiles")) == ("does_not_compile", False)
    assert rows[name]["detail"].startswith(f"src/main/java/shop/{BROKEN[name][1]}")
