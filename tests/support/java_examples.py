"""Small files that are Java and that are not, as javac 25 judges; `test_java_syntax` can ask it."""

# ruff: noqa: E501 (an example is a line)


def _lines(text):
    return [line.replace("⏎", "\n") for line in text.strip().split("\n")]


def _members(text):
    return [f"class A {{ {line} }}" for line in _lines(text)]


def _statements(text):
    return [f"class A {{ void f() {{ {line} }} }}" for line in _lines(text)]


VALID = [
    *_lines(r"""
import module java.base; import module.a; class A {}
package a; import b.C; import static b.C.*;; class A {};
@Deprecated package a . /* here */ b // and⏎ . c; class A {}
package a.record.with.to; import open.module.when.B; class A extends sealed.permits.B {}
void main() { IO.println(twice(1)); } int twice(int n) { return n * count; } int count = 2;
import a.B; class C {} static void main(String[] all) {} record D(int e) {}
open module a.to { requires transitive; requires static transitive b; exports c to d, e; }
@Deprecated module a { opens b.with; uses c.D; provides c.D with e.F, e.G; }
@interface A { record R(int x) { int y() { return x; } } int v() default 1; enum E {} int N = 1; }
@ interface A { String names()[] default {,}; B b() default @B(c = {1, 2,}, d = int[].class); }
enum A { shut, sealed, permits, record, open, module, when, yield, var, non, to; }
enum A { , }
enum A { @M B(1) { void f() {} }, C, ; A() {} A(int n) { this(); } }
sealed interface A<T> extends B, C permits D, a.E {} non-sealed class D {} final class E {}
interface A { int N = 1; default void f() {} private static <T> T g() { return null; } }
record A<T>(@M T first, int @M ... rest) implements B { A { f(); } static int n; static {} }
record A(int n) { A() { int one = 1; this(one); } }
\u0063lass A { int caf\u00e9 = 1, \uuu0062 = '\u005c'' + '\u005c\u006e'\u003b }
class A { // \u000a int hidden;⏎ /* \u002a/ String s = "\\u" + \u0022a"; }
class Ünï { int größe, €, $, 変数, 𐐀; char c = 'é'; }
"""),
    *_members(r'''
void f(Object @M ... all) {} void g(int @M [] @N ... all) {} void h(final @M int[]... all) {}
int[] f(int a[], int b)[] throws @M E, a.@M F { return null; }
class B { B(@M A A.this) {} void f(@M B this, int n) {} class C { C(A.B A.B.this) {} } }
A(int n) { if (n < 0) throw new E(); super(n); f(); }
A(B b) { f(); b.super(1); } A(C c) { c.d().<T>super(); } <T> A() { f(); <T>this(1, 2); }
<@M T extends @M B & C<? super @M T>> @M T f(a.@M B<@M ? extends int @M []>.@M C c) { }
int sealed, permits, record, yield, var, module, when, with, to, open, non, transitive;
void sealed() {} void record() {} void yield() {} void when(int record) { record++; record(); }
long a = 1__000L, b = 0_7, c = 0x7fff__FFFF, d = 0b1__0, e = -2147483648, f = 0xFFFFFFFF, g = 00;
double a = 1., b = .5e-1__0, c = 09.5, d = 0x1.p1, e = 0X.8P-1f, f = 1e+3D, g = 1__0f, h = 0e999;
long least = -9223372036854775808L; float tiny = 1.4e-45f, huge = 3.4028235e38F; double d = 09d;
String s = "\s\0\377\400\b\'" + '"' + '\"' + '\77' + """ ⏎ a\⏎ "b" \""" """;
; static { } { } ; native void f(); strictfp transient volatile int n;
'''),
    *_statements(r"""
try { g(); } catch (@M E | @M a.F | a.@M G e) { } catch (final H _) { } finally { }
try (var _ = a(); final B b = c; d; this.e; f.g;) { }
try (this) { } try (A.this) { }
n = switch (o) { case final Integer i -> i; case @M String s when s.empty() -> 1; default -> 2; };
switch (o) { case a.P(int v, B.Q<T>(var w, _), final @M C c) when (v) -> g(); default -> { } }
switch (o) { case B _, C _ when a == b -> g(); case D(), E(_) -> throw e; case null, default -> { } }
switch (o) { case B _, C _: g(); break; case 1, 2: case a.B.C: default: }
if (o instanceof final @M B b && o instanceof a.P(int v) || o instanceof int[] c) g();
n = switch (a) { case B: yield (1) + 2; case C: yield ++n; default: yield -1; };
yield = 1; yield++; yield[0] = 1; yield.g(); this.yield(); yield: for (;;) continue yield;
(a) = 1; ((b.c)) += 2; (d[0])++; (e).f = 3;
int sealed = 1, non = 2, when = non-sealed; record = when; module.open(); var var = with;
record R(int a) {} enum E {} interface I {} final class F {} abstract @M class G {} strictfp class H {}
g(a -> b, (a, _) -> { }, (var a, final var b) -> a, (int a[], B... c) -> 1, () -> () -> 1, _ -> 1);
g(B::new, int[]::new, B<C>.D[]::e, super::f, A.super::<T>f, @M B::c, a.b()::c, "a"::b);
g(int.class, void.class, a.B[][].class, A.this.b, A.super.c(), super.d, this.<T>e(), a.new B<>() { });
g(new int[1][], new @M B @M [1] @M [2], new int[] {,}[0], new B[][] {{}, {c,}}, new <T>a.@M B<C>());
g((int) -a, (B) -c, (B & C<D>) () -> 1, (int[]) a, (@M B) (C) !d, (B<C>[]) e, (a) < b, (char) +1);
g(a < b, c > d, e >> 1 >>> 2 << 3, f < g ? h : i -> j, - -a, ~b++, a = b >>>= c, a[i < j ? 0 : 1]);
for (int i = 0, j[] = {}; ; i++, g()) ; for (final var a : b) ; for (int a[] : b) ; for (i = 0; ;) ;
a: b: do break a; while (c); assert d : e; synchronized (f) { return; }
if (a) ; else if (b) { } else while (c) new B().c();
B<C<D>> a = b, c; a.B<C>.D<?>[] d; @M final int e; int _ = 1, _ = 2;
"""),
    "class A {\r  // a comment\r  int n;\r}\r\n",
    "class A {}\r\n\x1a",
    "class A { char end = '\x1a'; }\x1a\x1a\r\n",
    "\ufeffclass A {\f}",
]

# What later versions forbade, mostly names that became keywords. javac 25 reads no version before 8.
OLD = [
    *_statements("""
Enumeration enum = all(); while (enum.more()) g(enum.next(), (B) enum);
assert(a, "b"); assert.that(c); int assert = 1;
int strictfp = 1; strictfp++;
int _ = 1; g(_, a._, _());
yield(); yield(1, 2); g(yield(3));
"""),
    *_lines("""
package org.acme.enum; import org.acme.enum.B; class A { void assert(boolean b) {} }
import B; class A { void assert() {} }
package a;; import b.C;; import b.D; class A {}
class var { var var(var a) { var b, c[]; } }
class record { record record() { record a; } record() {} }
class sealed { sealed a; permits b; sealed() {} }
"""),
]

INVALID = [
    *_lines(r"""
class A { void f() { } } }
class A { void f() { }
package a; class A {} void f() {}
package a; void main() {}
class A {} import a.B;
import a.B; package a; class A {}
package a; package b;
import a.*.B; class A {}
import a.B as C; class A {}
package my.package; class A {}
int n = 1; n++;
public public class A {}
class A extends B, C {}
class A implements B extends C {}
class A permits B {}
class A<int> {}
class class {}
interface A implements B {}
interface A { int n; }
interface A { A() {} }
interface A { { } }
enum A { B C }
enum A { B, void f() {} }
enum A<T> { }
record A(int n) { int m; }
record A(final int n) { }
record A(int n[]) { }
record A(int n) extends B { }
record A(int n) { { } }
module a { requires b }
module a { } class A {}
class A { } /* open
class A { /* C:\users */ }
```java⏎class A {}⏎```
class A {⏎<<<<<<< ours⏎int a;⏎=======⏎int b;⏎>>>>>>> theirs⏎}
"""),
    *_members(r"""
return value;
throw error;
else other;
f() { }
B() { }
A { }
A(B b) { f() + b.super(); }
void n;
int goto;
int if = 1;
int true;
int f(void) { }
int f(a, b) { }
int f(int... a, int b) { }
int f(int... a[]) { }
int f(static int a) { }
int f(int a = 1) { }
int f(int a,) { }
void f() throws { }
var n = 1;
<T> int n;
public { }
static static int n;
import a.B;
if (a) { }
int n = 1
...
List<String> enum;
void f(int _) { g(() -> 1, switch (a) { default -> 1; }); }
"""),
    *_statements(r'''
g("\d");
g("a⏎b");
g("\u00g1");
g('ab');
g('');
g('\q');
g('😀');
g("""a""");
g("""⏎\d""");
g(“a”);
g(2147483648);
g(-(2147483648));
g(9223372036854775808L);
g(0x100000000);
g(09);
g(0o7);
g(1_);
g(0x);
g(0b2);
g(1e);
g(1e999);
g(1e39f);
g(1e-46f);
g(0x1.0);
a;
a + 1;
a == b;
"a";
a.b;
(g());
a ? b() : c();
-a;
new int[1];
a -> b;
else g();
else { }
if (a) g(); g(); else g();
if (a) int b = 1;
while (a) class B {}
a: int b;
try { }
catch (E e) { }
finally { }
try (g()) { }
try { } catch (E) { }
case 1: g();
default: g();
switch (a) { g(); }
switch (a) { case 1 -> 2; }
switch (a) { case 1 -> return; }
switch (a) { case 1 when b -> g(); }
private int a;
static int a;
void g() { }
import a.B;
package a;
int a = 1, int b = 2;
var a = 1, b = 2;
var a[] = b;
int[] a = new int[1] {1};
int[] a = new int[];
int[1] a;
g(new B);
g(new int());
g(a,);
g(a b);
g(int);
g(super);
g(a.class.class);
g(class);
g(a > > b);
g(a === b);
g(a?.b);
g((a, int b) -> 1);
g((var a, int b) -> 1);
int new = 1;
for (a : b) ;
for (int a = 1 : b) ;
for (a < b; ; ) ;
do { } while (a)
return return;
break 1;
throw;
int\u00a0a;
'''),
]

# The specification's grammar refuses these, and javac only after it has parsed them.
NEVER_COMPILED = [
    "class A {} void f() {}",
    *_statements("""
g() = 1;
1++;
var a = {1};
List<int> a;
super();
switch (a) { case 1 -> g(); case 2: g(); }
"""),
]
