"""RQ1's reference: BM25 from an issue's text to methods, against scores worked out on paper."""

from math import log

import pytest

from agentdebt.code.analyzers.facts import facts_of
from agentdebt.code.analyzers.names import DeclaredNames
from agentdebt.code.analyzers.per_file import facts_for
from agentdebt.code.analyzers.terms import Terms, methods_in, terms, unpack
from agentdebt.code.languages.java.language import JAVA
from agentdebt.code.sources import Source
from agentdebt.replay.analysis.search import MethodIndex

FILES = {
    # Terms: cart void add item item | cart void clear
    "cart": "package p; class Cart { void add(Item item) {} void clear() {} }",
    # shop item find
    "shop": "package q; class Shop { Item find() {} }",
    "later cart": "package p; class Cart { void add(Item item) {} void clear(Item item) {} }",
    "twins": "package a; class Z { void b() {} void a() {} } class Y { void c() {} }",
    "broken": "class Item { void item( }",
    "no methods": "class Item { int item; }",
    "Cart": "void main() { item(); }",
    "Shop": "void main() { other(); }",
}


def search(text, *names, most=10):
    facts = Terms(JAVA).measure({name: code.encode() for name, code in FILES.items()})
    files = [Source(f"{name}.java", name, "production") for name in names]
    return MethodIndex(facts).searcher(text)(files, most)


def scores(hits):
    return {f"{hit.method.type}#{hit.method.method}": hit.score for hit in hits}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("parseHTTPHeader_v2", "parse http header v"),
        ("MAX_VALUE of UTF8Reader.read()", "max value of utf reader read"),
        ("größeÄndern in $x", "größeändern in x"),
    ],
)
def test_identifiers_are_split(text, expected):
    assert list(terms(text)) == expected.split()


def test_a_method_has_its_overloads_its_class_and_its_literals_but_no_comments():
    source = b"""package org.acme;
    class Outer { int field; class LineReader {
        /** Documented. */ void read() { /* commented */ fail("No input"); }
        void read(int n) {}
    } }"""
    ((owner, packed),) = methods_in(Terms(JAVA).measure({"blob": source})["blob"])
    assert owner == ("org.acme", "org.acme.Outer.LineReader", "read")
    once = dict.fromkeys(["outer", "line", "reader", "fail", "no", "input", "int", "n"], 1)
    assert unpack(packed) == once | {"void": 2, "read": 2}


def test_scores_on_paper():
    # Three documents of 5, 3 and 3 terms. Two have `item`, one has `clear`.
    item, clear = log(1 + 1.5 / 2.5), log(1 + 2.5 / 1.5)
    long, short = (1.2 * (0.25 + 0.75 * length / (11 / 3)) for length in (5, 3))
    found = scores(search("Clearing: clear an item, any Item", "cart", "shop"))
    assert list(found) == ["p.Cart#add", "p.Cart#clear", "q.Shop#find"]
    expected = [2 * item * 2 / (2 + long), clear / (1 + short), 2 * item / (1 + short)]
    assert list(found.values()) == pytest.approx(expected)


def test_only_the_files_of_the_base_count():
    # One document, of average length, although the index knows others with `item`.
    found = scores(search("item", "shop", "broken", "no methods"))
    assert found == pytest.approx({"q.Shop#find": log(1 + 0.5 / 1.5) / (1 + 1.2)})
    assert set(scores(search("item", "cart"))) == {"p.Cart#add"}
    assert set(scores(search("item", "later cart"))) == {"p.Cart#add", "p.Cart#clear"}


def test_a_method_that_two_files_declare_is_one_document():
    # Of 10 and 8 terms, and `add` twice in the first.
    (hit,) = search("add", "cart", "later cart")
    assert hit.score == pytest.approx(log(2) * 2 / (2 + 1.2 * (0.25 + 0.75 * 10 / 9)))
    assert [file.path for file in hit.files] == ["cart.java", "later cart.java"]


def test_methods_of_two_compact_files_are_two_documents():
    (hit,) = search("item", "Cart", "Shop")
    assert [file.path for file in hit.files] == ["Cart.java"]
    assert hit.score == pytest.approx(log(2) / (1 + 1.2))


def test_ties_go_to_the_first_name():
    assert list(scores(search("void", "twins", most=2))) == ["a.Y#c", "a.Z#a"]


@pytest.mark.parametrize(
    ("text", "files"),
    [("", ["cart"]), ("unknown", ["cart"]), ("shop", ["cart"]), ("item", []), ("item", ["broken"])],
)
def test_nothing_is_predicted_without_a_match(text, files):
    assert search(text, *files) == []


def test_a_project_without_methods_can_be_searched():
    assert MethodIndex({}).searcher("item")([], 3) == []


def test_the_built_in_analyzers_leave_the_terms_that_a_search_would_count(repository, tmp_path):
    tree = repository.tree(
        {**{f"{name}.java": code for name, code in FILES.items()}, "Z.java": "{"}
    )
    sources = repository.sources()
    files = sources.of(tree)
    facts_for("syntax", files, sources, tmp_path / "facts", 1, {})
    written = set(tmp_path.glob("facts/*/*"))
    contents = {file.blob: sources.read(file.blob) for file in files}
    for analyzer in (Terms(JAVA), DeclaredNames(JAVA)):
        found = facts_of(contents, analyzer, sources.store, tmp_path / "facts")
        assert dict(found) == analyzer.measure(contents)
    assert set(tmp_path.glob("facts/*/*")) == written
