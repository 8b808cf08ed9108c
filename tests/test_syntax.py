"""Complexity worked out on paper from McCabe's and Campbell's definitions."""

import pytest

from agentdebt.analyzers.syntax import measure_file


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
    facts = measure_file(f"class A {{ void f(int n) {{ {body} }} }}".encode())
    assert (facts["cyclomatic"], facts["cognitive"], facts["nesting"]) == (
        cyclomatic,
        cognitive,
        nesting,
    )


def test_delegating_to_an_overload_is_not_recursion():
    source = b"class A { void f(int n) { f(1L); } void f(long n) {} }"
    assert measure_file(source)["cognitive"] == 0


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
    assert measure_file(source).items() >= expected.items()


def test_code_nested_deeper_than_pythons_stack():
    source = "class A { void f() {" + "if (a) {" * 2000 + "}" * 2000 + "} }"
    assert measure_file(source.encode())["cognitive"] == 2000 * 2001 // 2


def test_a_file_without_classes():
    assert measure_file(b"@Note(a ? 1 : 2) package p;")["cyclomatic"] == 0
