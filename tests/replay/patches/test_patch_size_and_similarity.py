"""How much a patch changes, and how close it is to the human's."""

import pytest

from agentdebt.replay.patches.patches import Attempt, assess

MAIN, TEST = "src/main/java/Cart.java", "src/test/java/CartTest.java"
CART = """class Cart {
    int total(int price, int count) {
        if (count < 1) return 0;
        return price * count;
    }
}
"""
CHECK = "class CartTest {\n    void free() { check(0); }\n}\n"
BASE = {MAIN: CART, TEST: CHECK, "src/main/java/Old.java": "class Old {\n"}
FIXED = CART.replace("price * count", "price * count + fee")
CHECKED = CHECK.replace("check(0);", "check(0); check(1);")


def assessed(repository, patch, human=None):
    task = {"issue": "1", "base_tree": repository.tree(BASE)}
    task["human_tree"] = repository.variant(human or {})
    attempt = Attempt(repository.variant(patch))
    return assess(repository.sources(), [(task, attempt)], beside_human=bool(human)).patches[0]


@pytest.mark.parametrize(
    ("patch", "lines"),
    [
        ({MAIN: FIXED, TEST: CHECKED, "Repro.java": "class Repro {}\n", "NOTES": "x\n"}, 4),
        ({MAIN: CART.replace("\n", "\r\n")}, 0),
        ({MAIN: FIXED.replace("\n", "\r\n")}, 2),
        ({MAIN: None, "src/main/java/shop/Cart.java": CART}, 0),
        ({MAIN: None, "src/main/java/shop/Cart.java": FIXED}, 2),
        ({MAIN: None, "tmp/Cart.java": CART}, 6),
        ({MAIN: None}, 6),
        ({"src/main/java/Fee.java": "class Fee {\n}"}, 2),
        ({MAIN: CART.replace("return 0;", 'return size("\0");')}, 2),
        ({MAIN: CART + "}\n"}, 1),
        ({"src/main/java/Old.java": "class Old {}\n", "src/main/java/New.java": "new new\n"}, 3),
    ],
)
def test_changed_lines(repository, patch, lines):
    assert assessed(repository, patch)["changed_lines"] == lines


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        ({MAIN: FIXED}, 1),
        ({MAIN: FIXED.replace(" + ", "/* flat */\n+"), "Repro.java": "class Repro {}"}, 1),
        ({MAIN: FIXED, TEST: CHECK.replace("free", "gratis")}, 1),
        # Each removes `* count ;` and `count ; }`, and adds four, of which `* count +` is shared.
        ({MAIN: FIXED.replace("fee", "tax")}, 2 * 3 / 12),
        ({MAIN: CART.replace("< 1", "<= 0")}, 0),
        ({TEST: CHECKED}, 0),
        ({}, 0),
    ],
)
def test_similarity_goes_by_production_code(repository, patch, expected):
    assert assessed(repository, patch, {MAIN: FIXED, TEST: CHECKED})["similarity"] == expected


def test_tests_stand_in_where_the_human_changed_no_other_code(repository):
    human = {MAIN: f"// A cart.\n{CART}", TEST: CHECKED}
    assert assessed(repository, {MAIN: FIXED, TEST: CHECKED}, human)["similarity"] == 1


def test_nothing_is_similar_to_a_fix_without_code(repository):
    assert assessed(repository, {MAIN: FIXED}, {MAIN: f"// A cart.\n{CART}"})["similarity"] is None
