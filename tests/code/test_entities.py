"""The contract of entities: what a change touches."""

import random

import pytest

from agentdebt.code.languages.java.outline import parse
from agentdebt.code.languages.java.parser import Reparser
from agentdebt.replay.patches.patches import Attempt, assess

PATH = "src/main/java/org/acme/Outer.java"
OUTER = """package org.acme;

import java.util.List;

/** A class. */
public class Outer {
    private int count = 1;
    static { System.out.println("start up"); }

    public Outer() { count = 2; }

    int size() {
        Runnable task = () -> log("lambda");
        class Local { int depth() { return 3; } }
        return count + +1;
    }

    int size(int extra) {
        return new Object() { int hidden() { return 4; } }.hidden();
    }

    List<List<String>> nested() {
        return of(\"""
            text
            block\""");
    }

    static class Inner {
        void work() { go(5); }
    }

    enum Colour {
        RED { int code() { return 6; } }, GREEN;
        int code() { return 7; }
    }

    record Point(int x) {
        Point { check(8); }
    }

    @interface Marked { int value() default 9; }
}
"""


def assessed(repository, before, after):
    base, tree = repository.tree(before), repository.tree(after)
    return assess(repository.sources(), [({"issue": "1", "base_tree": base}, Attempt(tree))])


def names(rows, *levels):
    found = {row["entity"] for row in rows if row["level"] in (levels or ("class", "method"))}
    return {name.removeprefix("org.acme.") for name in found}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("count = 1", "count = 0", {"Outer"}),
        ("start up", "start  up", {"Outer"}),
        ("public class Outer", "public final class Outer", {"Outer"}),
        ("count = 2", "count = 0", {"Outer", "Outer#<init>"}),
        ('"lambda"', '"// lambda"', {"Outer", "Outer#size"}),
        ("return 3", "return 0", {"Outer", "Outer#size"}),
        ("return 4", "return 0", {"Outer", "Outer#size"}),
        ("count + +1", "count++ + 1", {"Outer", "Outer#size"}),
        ("int extra", "int more", {"Outer", "Outer#size"}),
        ("    int size()", "    @Deprecated int size()", {"Outer", "Outer#size"}),
        ("            block", "              block", {"Outer", "Outer#nested"}),
        ("go(5)", "go(0)", {"Outer.Inner", "Outer.Inner#work"}),
        ("void work", "void play", {"Outer.Inner", "Outer.Inner#work", "Outer.Inner#play"}),
        ("return 6", "return 0", {"Outer.Colour"}),
        ("GREEN;", "GREEN, BLUE;", {"Outer.Colour"}),
        ("return 7", "return 0", {"Outer.Colour", "Outer.Colour#code"}),
        ("Point(int x)", "Point(long x)", {"Outer.Point"}),
        ("check(8)", "check(0)", {"Outer.Point", "Outer.Point#<init>"}),
        ("default 9", "default 0", {"Outer.Marked", "Outer.Marked#value"}),
        ("    enum Colour", "    interface Added {}\n    enum Colour", {"Outer.Added"}),
    ],
)
def test_an_edit_touches_its_entities(repository, old, new, expected):
    result = assessed(repository, {PATH: OUTER}, {PATH: OUTER.replace(old, new)})
    assert names(result.entities) == expected
    assert names(result.entities, "package") == {"org.acme"}
    assert result.patches[0]["status"] == "applied"


@pytest.mark.parametrize("seed", range(5))
def test_a_reformatted_recommented_reordered_and_moved_file_touches_nothing(repository, seed):
    chance = random.Random(seed)
    head, body = OUTER.split("public class Outer {\n")
    members = body.removesuffix("}\n").split("\n\n")
    chance.shuffle(members)
    text = head.replace("java.util.List", "java.util.*").replace("A class", "Caf\xe9")
    text += "public\nclass Outer // note\n{\n" + ";\n".join(members) + "}\n"
    for mark in "(){};,":
        text = text.replace(mark, chance.choice([f" {mark} ", f"/* {mark} */{mark}", f"{mark}\t"]))
    text = text.replace(">>", "> >").replace("    ", "\t").replace("\n", "\r\n")
    moved = "core/src/main/java/org/acme/Outer.java"
    result = assessed(repository, {PATH: OUTER}, {PATH: None, moved: text.encode("latin-1")})
    assert result.unparsable == []
    assert result.entities == []
    assert result.patches[0]["status"] == "empty"


def test_the_unnamed_package_and_awkward_paths(repository):
    path = "src/main/java/my dir/\xe9 [x].java"
    result = assessed(repository, {PATH: OUTER}, {path: "\ufeffclass A { void f() {} }"})
    assert {(row["level"], row["entity"], row["path"]) for row in result.entities} == {
        ("package", "(default)", "src/main/java/my dir"),
        ("class", "A", path),
        ("method", "A#f", path),
    }


def test_deleting_a_file_touches_all_that_it_declared(repository):
    result = assessed(repository, {PATH: "package org.acme; class A { A() {} }"}, {PATH: None})
    assert names(result.entities) == {"A", "A#<init>"}


def test_litter_alone_is_empty_and_counted(repository):
    result = assessed(
        repository, {PATH: OUTER}, {"Repro.java": "class Repro {\n}\n", "go.sh": "ls\n"}
    )
    assert {row["role"] for row in result.entities} == {"scratch"}
    expected = {"status": "empty", "scratch_files": 1, "scratch_lines": 2, "added_lines": 2}
    assert result.patches[0].items() >= expected.items()


@pytest.mark.parametrize(
    ("old", "new", "by_lines"),
    [
        ("go(5); }", "go(5);", {"Outer.Inner", "Outer.Inner#work"}),
        (
            "        return count + +1;",
            "        if (x) {\n        return count + +1;",
            {"Outer", "Outer#size"},
        ),
        ("    enum Colour", "    void stray() {\n    enum Colour", {"Outer"}),
        # The grammar accepts these three; javac does not.
        ("default 9; }\n}\n", "default 9; }\n}\nvoid outside() {}\n", set()),
        ("default 9; }\n}\n", "default 9; }\n}\nimport java.io.File;\n", set()),
        ("void work()", "work()", {"Outer.Inner", "Outer.Inner#work"}),
    ],
)
def test_a_broken_file_is_located_by_its_lines(repository, old, new, by_lines):
    edited = OUTER.replace(old, new).replace("A class.", "Only a comment.")
    result = assessed(repository, {PATH: OUTER}, {PATH: edited})
    assert result.patches[0]["status"] == "broken"
    assert result.entities == []
    assert names(result.entities_by_lines) == by_lines


def test_breaking_a_file_while_renaming_it_is_still_broken(repository):
    renamed = {PATH: None, PATH.replace("Outer", "Other"): OUTER + "}"}
    assert assessed(repository, {PATH: OUTER}, renamed).patches[0]["status"] == "broken"


def test_files_that_are_not_java_are_listed_with_their_reasons(repository):
    old, new = PATH.replace("Outer", "Old"), PATH.replace("Outer", "New")
    result = assessed(repository, {old: "class Old {"}, {old: "class Old {}", new: "class New {"})
    assert {row["path"]: row["reason"] for row in result.unparsable} == {
        old: "unparsable_in_base",
        new: "new_and_unparsable",
    }


def test_a_method_that_moves_between_two_modules_namesakes_touches_both(repository):
    full, bare = "package org.acme; class A { void f() {} }", "package org.acme; class A {}"
    one, two = (f"{module}/src/main/java/org/acme/A.java" for module in ("one", "two"))
    result = assessed(repository, {one: full, two: bare}, {one: bare, two: full})
    assert {row["path"] for row in result.entities if row["level"] == "method"} == {one, two}


def test_reusing_the_last_tree_gives_the_outline_of_a_fresh_parse():
    chance, parser = random.Random(0), Reparser()
    snippets = ["", "\n", "/*", "*/", "// ", "{", "}", '"', "int added;\n", "void f() {}", "\xe9"]
    outcomes = []
    for _ in range(1000):
        start = chance.randrange(len(OUTER))
        end = start + chance.choice([0, 0, 1, 30])
        source = (OUTER[:start] + chance.choice(snippets) + OUTER[end:]).encode()
        assert parse(OUTER.encode(), parser)
        reused, fresh = (
            parsed and parsed.outline for parsed in (parse(source, parser), parse(source))
        )
        assert reused == fresh
        outcomes.append(fresh is None)
    assert set(outcomes) == {True, False}
