"""Coupling, cohesion, inheritance, encapsulation and smells, worked out on paper."""

import pytest
from measuring import from_nothing, of_entities

from agentdebt.code.analyzers.syntax.smells import SMELLS

OTHERS = {
    "p/Near.java": "package p; class Near { static int LIMIT; static class Part {} }",
    "q/Far.java": "package q; public class Far { public static void go() {} }",
    "q/Near.java": "package q; public class Near {}",
}


def classes(source, **more):
    files = OTHERS | more | {"p/A.java": f"package p; {source}"}
    return of_entities({path: text.encode() for path, text in files.items()})


@pytest.mark.parametrize(
    ("source", "coupling"),
    [
        ("import java.util.*; import java.io.File; class A { List<File> f; String s; A a; }", 0),
        ("class A { Near a; Near[] b; Near f(Near c) { return new Near(); } }", 1),
        ("class A { Near.Part a; }", 1),
        ("class A { Far unknown; }", 0),
        ("import q.*; class A { Far a; Near b; p.Near c; }", 2),  # Its own package wins.
        ("import q.Near; class A { Near b; p.Near c; }", 2),
        ("import lib.Thing; import lib.Unused; @Thing class A { lib.Other o; }", 2),
        ("class A { void f() { q.Far.go(); Runnable r = Near::toString; } }", 2),
        ("import static q.Far.go; class A { void f() { go(); } }", 1),
        ("import static q.Far.*; class A { void f() { go(); } }", 1),
        ("import static q.Far.*; class A { void f() { f(); } }", 0),
        ("import static lib.U.X1; import static lib.U.X2; class A {{ X1.a(); X2.a(); }}", 1),
        ("sealed interface A permits Near {}", 0),
        ("class A { int f() { return Near.LIMIT; } }", 0),
        ("class A { void f(String Near) { Near.trim(); } }", 0),
        ("class A { class Near {} Near own; p.Near other; }", 2),
        ("class A { void f() { class Near {} new Near(); } }", 0),
        ("class A<T> { <U> T f(U u) { return null; } }", 2),
        ("class A { void f(Object o) throws Near { if (o instanceof q.Far far) {} } }", 2),
    ],
)
def test_coupling(source, coupling):
    assert classes(source)["p.A"]["cbo"] == coupling


def test_inheritance():
    found = classes(
        "class A extends B {} class B extends Near {} class C extends Near implements I {} "
        "interface I {} class E extends Exception {} class O extends Object {} "
        "class X extends Y {} class Y extends X {}"
    )
    assert {name: (found[f"p.{name}"]["dit"], found[f"p.{name}"]["noc"]) for name in "ABCIEOX"} == {
        "A": (3, 0),
        "B": (2, 1),
        "C": (2, 0),
        "I": (1, 0),
        "E": (2, 0),
        "O": (1, 0),
        "X": (2, 1),
    }
    assert (found["p.Near"]["noc"], found["q.Near"]["noc"]) == (2, 0)


def test_a_class_declared_twice_means_the_nearer_one():
    files = {
        "one/src/Base.java": b"class Base {}",
        "two/src/Base.java": b"class Base extends Thread {}",
        "two/src/A.java": b"class A extends Base {}",
    }
    assert of_entities(files)["A"]["dit"] == 3


def test_response():
    source = """class A {
        Near n;
        void f(Near m, String s) { g(); n.x(); this.n.x(); m.x(); m.x(1); s.x(); new Near(); }
        void g() { inherited(); }
    }"""
    # f, g; Near.x(), Near.x(_), String.x(), Near(), inherited()
    assert classes(source)["p.A"]["rfc"] == 7


def test_var_has_the_type_that_is_evident():
    def measured(*types):
        values = ["new B()", "(C) x", "new D<>(1)"]
        body = (f"{t} v{n} = {values[n]}; v{n}.getName();" for n, t in enumerate(types))
        found = classes(f"class A {{ void f() {{ {' '.join(body)} var u = g(); u.getX(); }} }}")
        return found["p.A"]["rfc"], found["p.A"]["foreign_data"]

    assert measured("var", "var", "var") == measured("B", "C", "D<E>") == (8, 3)


@pytest.mark.parametrize(
    "holder", ["enum A { X { %s } }", "class A { R r = new R() { %s }; }", "class A { %s }"]
)
def test_code_keeps_its_smells_wherever_it_is_held(holder):
    source = holder % ("void f() {" + "if (a > 7) g();\n" * 60 + "}")
    values = from_nothing({"A.java": source.encode()})
    assert (values["long_methods"], values["complex_methods"], values["magic_numbers"]) == (
        1,
        1,
        60,
    )
    assert values["halstead_length"] > 60 * 8


def test_cohesion():
    found = classes("""class A {
        int a, b, c; static final int K = 1;
        A() { a = b = c = K; }
        int f() { return a + K; }
        int g(int a) { return this.a + b; }
        private int h(int a) { return a + c + other.b + b(); }
        int i() { return K; }
    }""")["p.A"]
    # Of six pairs only f and g share a field. The fields have 2, 1 and 1 users.
    assert (found["lcom"], found["lcom_hs"], found["tcc"]) == pytest.approx(
        (5 - 1, (4 - 4 / 3) / 3, 1 / 3)
    )


def test_cohesion_without_fields_is_undefined():
    found = classes("class A { void f() {} void g() {} }")["p.A"]
    assert found["lcom"] == 0
    assert not {"tcc", "lcom_hs"} & found.keys()


def test_encapsulation():
    source = b"""abstract class A {
        public int a; private int b, c; static int d; public static final int K = 1;
        public A() {} private void f() {} static void g() {}
        interface I { int N = 2; void h(); }
        record R(int x) {}
    }"""
    expected = {"fields": 7, "public_fields": 3, "mutable_static_fields": 1, "field_hiding": 3 / 5}
    expected |= {"public_methods": 2, "static_methods": 1, "method_hiding": 1 / 4}
    assert from_nothing({"A.java": source}).items() >= (expected | {"abstract_types": 2}).items()


def numbered(text, count):
    return "".join(text.replace("#", str(n)) for n in range(count))


def branches(count):
    return numbered("void b#() { if (x) {} }", count // 2) + "void odd() {}" * (count % 2)


@pytest.mark.parametrize(
    ("smell", "members", "least"),
    [
        ("long_methods", lambda n: "void f() {" + "x();\n\n" * (n - 1) + "}", 51),
        ("complex_methods", lambda n: "void f() {" + "if (a) {}" * (n - 1) + "}", 11),
        ("deeply_nested_methods", lambda n: "void f() {" + "if (a)" * n + "x(); }", 4),
        ("long_parameter_lists", lambda n: f"void f({numbered('int a#,', n)[:-1]}) {{}}", 6),
        ("complex_conditionals", lambda n: "void f() { if (a" + " && a" * n + ") {} }", 3),
        ("empty_catches", lambda n: f"{{ try {{}} catch (E e) {{ {'x();' * (1 - n)} /**/ }} }}", 1),
        ("missing_defaults", lambda n: f"{{ switch (a) {{ case 1: {'default:' * (1 - n)} }} }}", 1),
        ("message_chains", lambda n: "void f() { a" + ".getB()" * n + ".run(); }", 4),
        ("feature_envy", lambda n: f"void f(B b) {{ {numbered('x(b.getV#());', n)} }}", 6),
        ("large_classes", lambda n: numbered("int a#;\n", n - 1), 501),
        (
            "god_classes",
            lambda n: numbered("int g#(B b) { return b.v#; }", 6) + branches(n - 6),
            47,
        ),
        ("data_classes", lambda n: numbered("public int getV#() { return v; }", n), 6),
    ],
)
def test_each_smell_starts_at_its_threshold(smell, members, least):
    for size, expected in ((least - 1, {}), (least, {smell: 1, "design_smells": 1})):
        values = from_nothing({"A.java": f"class A {{ {members(size)} }}".encode()})
        assert {n: values[n] for n in (*SMELLS, "design_smells") if values[n]} == expected
