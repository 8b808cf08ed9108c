"""Random synthetic projects of two modules, and edits that change what other files compile to.

A project has a few families of types. Each type comes after those that it uses, and is given as
its declaration and then as replacements in it. Many users never name the type that changes.
"""

import re
from typing import NamedTuple

FAMILIES = {
    "constants": [
        (
            "class Limit { public static final int MOST = 1; }",
            *("1 => 2", "1 => 3", "int => long", "final => ", "public => private"),
        ),
        ("class Twice { public static final int DOUBLED = Limit.MOST * 2; }",),
        ('class Label { public static final String TEXT = "" + Twice.DOUBLED; }',),
        ("class Chooser { void choose(int n) { switch (n) { case Twice.DOUBLED: case 4: } } }",),
        ("class Printer { String print() { return Label.TEXT; } }",),
        ("class Escaped { long most() { return \\u004cimit.\\u004dOST; } } // Limit",),
    ],
    "signatures": [
        (
            "class Till { public int pay(long n) { return 1; } public List<String> log; }",
            "return 1 => return 2",
            "public int => public short",
            "public int => public static int",
            "public int => public final int",
            "(long n) => (long... n)",
            "(long n) => (long n) throws Exception",
            "public List => public int pay(int n) { return 3; } public List",
            "public List => private int pay(int n) { return 3; } public List",
            "public List => public Till(int n) { } public List",
            "public List => private Till() { } public List",
            "<String> => <Integer>",
        ),
        ("class SmallTill extends Till { }",),
        ("class Counters { public static SmallTill small() { return new SmallTill(); } }",),
        ("class Payer { long pay() { return Counters.small().pay(1); } }",),
        ("class Auditor { String first() { return Counters.small().log.get(0); } }",),
        ("class Sleeper { void never() { if (false) { Counters.small().pay(1); } } }",),
        ("class FreeTill extends SmallTill { public int pay(long n) { return 0; } }",),
    ],
    "hierarchy": [
        ("interface Priced { }",),
        (
            "abstract class Item { public Object copy() { return this; } }",
            "Item { => Item implements Priced {",
            "Item { => Item { public abstract void sell();",
            "Item { => Item { public Item() throws Exception { }",
            "Object copy => Item copy",
            "abstract => final",
        ),
        ("class Book extends Item { }", "extends Item => ", "class => abstract class"),
        ("class Novel extends Book { public Novel copy() { return this; } }",),
        (
            """class Shelf { public static Book top() { return null; }
            public static void put(Object any) { } public static void put(Priced own) { } }""",
        ),
        ("class Stocker { void stock() { Shelf.put(Shelf.top()); } }",),
        ("class Binder { Object bind() { return new Book() { }; } }",),
    ],
    "exceptions": [
        ("class Refusal extends RuntimeException { }", "Runtime => ", "RuntimeException => Error"),
        ("class Bank { public static void draw() throws Refusal { } }", "throws Refusal => "),
        ("class Drawer { void draw() { Bank.draw(); } }",),
        (
            "class Door implements AutoCloseable { public void close() { } }",
            "close() => close() throws Exception",
        ),
        ("class Gates { public static Door open() { return null; } }",),
        ("class Porter { void pass() { try (Door door = Gates.open()) { } } }",),
    ],
    "interfaces": [
        (
            "interface Rule { long apply(int n); default void check() { } }",
            "default void check() { } => void check();",
            "Rule { => Rule { void undo();",
            "Rule { => Rule { default void undo() { }",
            "long => int",
            "(int n) => (long n)",
        ),
        ("interface Undoable { default void undo() { } }",),
        ("interface Discount extends Rule { }",),
        ("class Ledger { public static void add(Discount rule) { } }",),
        ("class Sale { void start() { Ledger.add(n -> n); } }",),
        ("class Draft { void start() { if (false) { Ledger.add(n -> 1L); } } }",),
        ("class Coupon implements Discount, Undoable { public long apply(int n) { return n; } }",),
    ],
    "enums": [
        ("enum Size { SMALL, LARGE }", "SMALL, => ", "SMALL, => TINY, SMALL,", "LARGE => LARGE {}"),
        ("class Boxes { public static Size usual() { return null; } }",),
        ("class Packer { void pack() { switch (Boxes.usual()) { case SMALL: } } }",),
        (
            "@Retention(RetentionPolicy.CLASS) @interface Note { int value() default 1; }",
            *("CLASS => RUNTIME", " default 1 => ", "int => long"),
        ),
        ("@Note class Noted { @Note(2) int count; }",),
    ],
    "nested": [
        ("class Line { }",),
        (
            "class Order { public static class Part { } }",
            *("static => ", "public => private", "Part => Piece", "static => static final"),
            "Order { => Order { public static class Line { }",
            "Order { => Order { Object unnamed = new Object() { };",
        ),
        ("class RushOrder extends Order { Object line = new Line(); }",),
        ("class Splitter { Object split() { return new RushOrder.Part(); } }",),
    ],
}

# Each sees those before it, since the second module has the first one's test-jar.
ROOTS = "core/src/main/java", "app/src/main/java", "app/src/test/java"
_OTHER_ROOTS = "core/src/main/java", "core/src/test/java", "app/src/test/java"
_PACKAGES = "one", "two", "three", "four"


class Type(NamedTuple):
    root: str
    package: str
    name: str
    imports: str
    declaration: str
    replacements: tuple[str, ...]

    @property
    def path(self):
        return f"{self.root}/{self.package.replace('.', '/')}/{self.name}.java"

    def file(self, modifier="public"):
        return {self.path: f"package {self.package}; {self.imports}\n{modifier} {self.declaration}"}


def random_types(family, rng):
    """The family's types, spread over packages and source roots."""
    types, declared = [], FAMILIES[family]
    roots = rng.choice([ROOTS, _OTHER_ROOTS])
    places = sorted(rng.choices(range(3), [2, 1, 2], k=len(declared)))
    for place, (declaration, *replacements) in zip(places, declared, strict=True):
        words = re.findall(r"\w+", " ".join([declaration, *replacements]))
        imports = "import java.util.*; import java.lang.annotation.*;" + "".join(
            f" import {used.package}.{rng.choice(['*', used.name])};"
            for used in types
            if used.name in words
        )
        name = re.search(r"(?:class|interface|enum) (\w+)", declaration)[1]
        package = f"{family}.{rng.choice(_PACKAGES)}"
        types.append(Type(roots[place], package, name, imports, declaration, tuple(replacements)))
    return types


def replaced(own, replacement):
    old, new = replacement.split(" => ")
    assert old in own.declaration
    return own._replace(declaration=own.declaration.replace(old, new, 1)).file()


def random_edit(types, rng):
    """The files that an edit of any kind changes. One that it deletes is None."""
    own, other = rng.choice(types), rng.choice(types)
    elsewhere = own._replace(root=other.root, package=other.package)
    changing = rng.choice([own for own in types if own.replacements])
    edits = [
        replaced(changing, rng.choice(changing.replacements)),
        {own.path: None},
        {own.path: None} | elsewhere.file(),
        elsewhere.file(),  # It may hide the class that an import of a whole package gave.
        own._replace(name="Duplicate", root=other.root).file(modifier=""),
        own.file(modifier=""),
        own.file(modifier="public public {"),
    ]
    return rng.choices(edits, [3, 2, 1, 2, 2, 1, 1])[0]
