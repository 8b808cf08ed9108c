"""Size and complexity, worked out on paper from McCabe's, Campbell's and Halstead's definitions."""

from dataclasses import replace
from math import log, log2

import pytest
from measuring import PlainFacts, PlainHistory, fresh_facts, from_nothing, metrics_of

from agentdebt.code.analyzers.syntax.state import SyntaxState
from agentdebt.code.languages.java.language import JAVA
from agentdebt.code.sources import Source


def measured(source):
    return from_nothing({"A.java": source if isinstance(source, bytes) else source.encode()})


@pytest.mark.parametrize(
    ("body", "cyclomatic", "cognitive", "nesting"),
    [
        ("", 1, 0, 0),
        ("if (a) x(); else if (b) y(); else z();", 3, 3, 1),
        ("if (a) {} else { if (b) {} }", 3, 4, 2),
        ("for (;;) { while (a) { if (b) break; } }", 4, 6, 3),
        ("out: for (int i : all) { do { continue out; } while (a); }", 3, 4, 2),
        ("if (a && b && c || d) {}", 5, 3, 1),
        ("if (a && (b && c) && !(d && e)) {}", 6, 3, 1),
        ("boolean both = a && b;", 1, 1, 0),
        ("int v = a ? b ? 1 : 2 : 3;", 3, 3, 2),
        ("switch (n) { case 1: case 2: if (a) {} break; default: }", 4, 3, 2),
        ("switch (n) { case 1, 2 -> x(); default -> y(); }", 3, 1, 1),
        ("try { if (a) {} } catch (A | B e) { if (b) throw e; } finally {}", 5, 4, 2),
        ("run(() -> { if (a) {} });", 2, 2, 2),
        ("new Object() { void g() { if (a) {} } };", 2, 2, 2),
        ("f(n - 1); f(); other.f(n);", 1, 1, 0),
    ],
)
def test_complexity(body, cyclomatic, cognitive, nesting):
    facts = measured(f"class A {{ void f(int n) {{ {body} }} }}".encode())
    assert (facts["cyclomatic"], facts["cognitive"], facts["nesting"]) == (
        cyclomatic,
        cognitive,
        nesting,
    )


def test_delegating_to_an_overload_is_not_recursion():
    source = b"class A { void f(int n) { f(1L); } void f(long n) {} }"
    assert measured(source)["cognitive"] == 0


def test_size():
    source = b"""/* Licence
    */ package p;

    // A comment
    class A { /* one */
        String url = "http://x /* ";
        int n = a ? 1 : 2;
        A() {}
        interface B { void f(); }
    }
    """
    expected = {"code_lines": 7, "classes": 2, "methods": 2, "cyclomatic": 3, "max_nesting": 1}
    assert measured(source).items() >= expected.items()


def test_code_nested_deeper_than_pythons_stack():
    source = "class A { void f() {" + "if (a) {" * 2000 + "}" * 2000 + "} }"
    assert measured(source.encode())["cognitive"] == 2000 * 2001 // 2


def test_a_file_without_classes():
    assert measured(b"@Note(a ? 1 : 2) package p;")["cyclomatic"] == 0


def test_recursion_among_overloads_of_one_length():
    assert measured("class A { void f(int n) { f(n); } void f(long n) {} }")["cognitive"] == 1


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_and_comments(end):
    source = '''\ufeff/** TODO: two
      * lines */ /* and more */
    import a.B;

    class A { // A TODOLIST
        String s = """
            // no comment, FIXME
            """; /* XXX */
    }'''.replace("\n", end)
    expected = {"lines": 9, "code_lines": 6, "comment_lines": 4, "admitted_debt": 2, "imports": 1}
    assert measured(source).items() >= expected.items()


def test_a_keyword_as_a_name():
    assert measured("class A { void package() {} }")["methods"] == 1


def test_counts():
    values = measured("""
    class A {
        static final int LIMIT = 99;
        int f(int a, String... rest) {
            int b = 0, c = 2;
            for (String s : rest) { b += (int) 1.5e-3 + 0x1F + 1L + 0.0; }
            switch (a) { default: c = switch (a) { default -> 3; }; }
            return b;
        }
    }""")
    expected = {"parameters": 2, "local_variables": 3, "loops": 1, "returns": 1, "casts": 1}
    expected |= {"magic_numbers": 3, "fields": 1, "method_lines": 6, "max_class_lines": 9}
    assert values.items() >= expected.items()


def test_halstead_and_the_maintainability_index():
    values = measured(
        "class A {\nint f(int a) {\nreturn a >= 1.5 ? a : 0;\n}\nabstract void g(); }"
    )
    # Operators: int int ( { return >= ? : ;      Operands: f a a 1.5 a 0
    volume, difficulty = 15 * log2(8 + 4), 8 / 2 * 6 / 4
    expected = {
        "halstead_length": 15,
        "halstead_vocabulary": 12,
        "halstead_volume": volume,
        "halstead_difficulty": difficulty,
        "halstead_effort": volume * difficulty,
        "maintainability_index": 171 - 5.2 * log(volume) - 0.23 * 2 - 16.2 * log(3),
    }
    assert {name: values[name] for name in expected} == pytest.approx(expected)


def test_tests_and_documentation():
    values = measured("""
    public class A {
        @org.junit.Test void one() { assertTrue(x); Assert.fail(); }
        public void testTwo() {}
        public boolean test(int n) { return true; }
        /** Said. */
        @Deprecated public void documented() {}
        /* Not Javadoc. */ public void bare() {}
        @Override public String toString() { return ""; }
    }""")
    assert (values["test_methods"], values["assertions"], values["undocumented_api"]) == (2, 2, 2)


def test_formatting_changes_no_duplicated_token():
    code = " ".join(f"v{n} = f({n});" for n in range(20))  # 120 tokens, semicolons aside
    files = {
        "A.java": f"package a; class A {{ void a() {{ {code} }} int x; }}",
        "B.java": "class B { static {\n" + code.replace("; ", "; // note\n\n") + " go(); } }",
    }
    values = from_nothing({path: text.encode() for path, text in files.items()})
    # The opening brace is part of the clone.
    assert (values["duplicated_tokens"], values["duplicated_lines"]) == (2 * 121, 1 + 40)


def test_a_list_that_only_overlaps_itself_is_not_duplicated():
    assert measured("class A { int[] a = {" + "0, " * 90 + "}; }")["duplicated_tokens"] == 0


def test_a_minimum_in_a_users_catalogue_can_be_zero():
    (fields,) = (own for own in metrics_of("syntax") if own.name == "fields")
    facts = PlainFacts({"a": fresh_facts(b"class A { int x; } class B { }")})
    state = SyntaxState(facts, [replace(fields, aggregation="min")], PlainHistory(), JAVA)
    state.update([], [Source("A.java", "a", "production")])
    assert state.values() == {"fields": 0}
