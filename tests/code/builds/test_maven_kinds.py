"""Kinds of Maven project, as history has them. Each of these synthetic ones is of several."""

import pytest
from maven_projects import (
    FIX,
    JUNIT_4,
    MULTIPLIES,
    RIGHT,
    SHOP,
    WRONG,
    Task,
    cart,
    cart_test,
    java,
    junit,
    modules,
    plugin,
    pom,
    tags,
    verdicts,
)

from agentdebt.code.builds.java import runner
from agentdebt.code.builds.workbench import joined

pytestmark = pytest.mark.tools

JUNIT_5 = "org.junit.jupiter:junit-jupiter-api:5.10.2:test"
JUPITER = "org.junit.jupiter.api.*, static org.junit.jupiter.api.Assertions.*"
COMPILER = "org.apache.maven.plugins:maven-compiler-plugin:3.13.0"
SUREFIRE = "org.apache.maven.plugins:maven-surefire-plugin:3.2.5"
LOMBOK = "org.projectlombok:lombok:1.18.42:provided"
PROCESSORS = "src/main/resources/META-INF/services/javax.annotation.processing.Processor"


def results(bench, tree):
    """The tests of the suite that pass, and those that fail, without their package."""
    run = joined(bench.run(tree, bench.suite(tree)))
    return [{test.replace("shop.", "") for test in own} for own in (run.passed, run.failed)]


def test_generated_sources_filtered_resources_surefire_and_an_old_level(tmp_path):
    surefire = plugin(
        SUREFIRE,
        excludes=tags(exclude="**/Failing*.java"),
        argLine="${coverage} -Dfrom.line='a b' -javaagent:absent.jar",
        systemPropertyVariables=tags(currency="${currency}"),
        environmentVariables=tags(TILL="open"),
    )
    build = tags(
        resources=tags(resource=tags(directory="src/main/resources", filtering="true")),
        plugins=surefire
        + plugin(COMPILER, source="1.7", target="1.7")
        + plugin("org.codehaus.mojo:templating-maven-plugin:1.0.0", "filter-sources"),
    )
    checks = {
        "generated": 'assertEquals("1", Version.TEXT)',
        "filtered": 'assertEquals("EUR 1", new java.util.Scanner(resource("/prices")).nextLine())',
        "unfiltered": 'assertEquals("${currency}", new java.util.Scanner(resource("/own")).next())',
        "argLine": 'assertEquals("a b", System.getProperty("from.line"))',
        "property": 'assertEquals("EUR", System.getProperty("currency"))',
        "environment": 'assertEquals("open", System.getenv("TILL"))',
        "assertions": "assertTrue(Cart.class.desiredAssertionStatus())",
        "localhost": "assertTrue(java.net.InetAddress.getLocalHost().isLoopbackAddress())",
    }
    tests = (f"@Test public void {n}() throws Exception {{ {own}; }}" for n, own in checks.items())
    resource = (
        "java.io.InputStream resource(String n) { return Cart.class.getResourceAsStream(n); }"
    )
    version = 'class Version { public static final String TEXT = "${project.version}"; }'
    base = SHOP | {
        "pom.xml": pom(JUNIT_4, properties=tags(currency="EUR"), build=build),
        "src/main/resources/prices": "${currency} ${project.version}",
        "src/test/resources/own": "${currency}",
        **java(version, "src/main/java-templates"),
        **junit(f"class SettingsTest {{ {resource} {' '.join(tests)} }}"),
        **junit("class FailingTest { @Test public void fails() { fail(); } }"),
        **junit("class Unlisted { @Test public void fails() { fail(); } }"),
    }
    task = Task(
        tmp_path,
        base,
        resource=cart("Version.TEXT.length()") | {"src/main/resources/prices": "other"},
        with_a_lambda=cart("Runnable idle = () -> { }; return 6;"),
    )
    settings = {f"SettingsTest#{name}" for name in checks}
    with task.workbench() as bench:
        cart_tests = {"CartTest#hasAName", "CartTest#multiplies"}
        assert results(bench, task.trees.human) == [settings | cart_tests, set()]
        failed = results(bench, task.patches["resource"])[1]
        assert failed == {"SettingsTest#filtered", "CartTest#multiplies"}
        compiles, _, error = bench.compile(task.patches["with_a_lambda"])
    assert compiles is False
    assert "lambda expressions are not supported in -source 1.7" in error


OLD_STYLE = junit(
    """class OldTest extends TestCase {
        public void testPasses() { }
        public void testFails() { fail(); }
        public void testThrows() { throw new IllegalStateException(); } }""",
    imports="junit.framework.*",
)
OLD_RESULTS = {"OldTest#testPasses"}, {"OldTest#testFails", "OldTest#testThrows"}


def test_junit_3_alone(tmp_path):
    suite = """class AllTests {
        public static Test suite() { return new TestSuite(OldTest.class, "all"); } }"""
    base = {"pom.xml": pom("junit:junit:3.8.1:test")} | cart(WRONG) | OLD_STYLE
    task = Task(tmp_path, base | junit(suite, imports="junit.framework.*"), cart(RIGHT))
    with task.workbench() as bench:
        assert results(bench, task.trees.human) == [
            own | {f"AllTests#{test.partition('#')[2]}(OldTest)" for test in own}
            for own in OLD_RESULTS
        ]


@pytest.fixture(scope="module")
def frameworks(tmp_path_factory):
    """The JUnit Platform has neither its launcher nor an engine here, as Surefire brings them."""
    libraries = JUNIT_4, JUNIT_5, "org.testng:testng:6.14.3:test"
    build = tags(plugins=plugin(SUREFIRE, excludedGroups="slow"))
    base = {"pom.xml": pom(*libraries, build=build)} | cart(WRONG) | OLD_STYLE
    base |= junit(
        """class FourTest {
            @Test public void passes() { }
            @Test public void fails() { fail(); }
            @Test(expected = Error.class) public void expects() { throw new Error(); }
            @Test public void assumes() { Assume.assumeTrue(false); }
            @Ignore @Test public void ignored() { } }"""
    )
    base |= junit(
        """class SetUpTest {
            @BeforeClass public static void fails() { fail(); }
            @Test public void unreached() { } }"""
    )
    base |= junit(
        """class FiveTest {
            @DisplayName("another name") @Test void passes() { }
            @Test void fails() { fail(); }
            @Test void assumes() { Assumptions.assumeTrue(false); }
            @Disabled @Test void disabled() { }
            @Tag("slow") @Test void slow() { }
            @RepeatedTest(2) void twice(RepetitionInfo n) {
                assertEquals(1, n.getCurrentRepetition()); }
            @Nested class Inner { @Test void passes() { } } }""",
        imports=JUPITER,
    )
    base |= junit(
        """class NextTest {
            @Test public void passes() { }
            @Test public void fails() { throw new Error(); }
            @Test(dependsOnMethods = "fails") public void skipped() { }
            @Test(groups = "slow") public void slow() { }
            @DataProvider public Object[][] rows() { return new Object[][] {{1}, {2}}; }
            @Test(dataProvider = "rows") public void each(int n) { assert n == 1; } }""",
        imports="org.testng.annotations.*",
    )
    base |= junit(
        """class Endless {
            @TestFactory Stream<DynamicTest> tests() {
                return Stream.generate(() -> DynamicTest.dynamicTest("a", () -> Thread.sleep(20)));
            } }""",
        imports=f"{JUPITER}, java.util.stream.*",
    )
    base |= junit("class Exiting { @Test public void exits() { System.exit(0); } }")
    task = Task(tmp_path_factory.mktemp("task"), base, cart(RIGHT))
    with task.workbench() as bench:
        yield bench, task.trees.human


def test_four_frameworks_in_one_project(frameworks):
    passed, failed = results(*frameworks)
    assert passed == OLD_RESULTS[0] | {
        *("FourTest#passes", "FourTest#expects"),
        *(
            "FiveTest#passes",
            "FiveTest#twice(RepetitionInfo)[1]",
            "FiveTest#passes(FiveTest$Inner)",
        ),
        *("NextTest#passes", "NextTest#each[1]"),
    }
    assert failed == OLD_RESULTS[1] | {
        *("FourTest#fails", "SetUpTest#"),
        *("FiveTest#fails", "FiveTest#twice(RepetitionInfo)[2]"),
        *("NextTest#fails", "NextTest#each[2]"),
    }


def test_another_jvm_goes_on_after_one_has_ended(frameworks):
    bench, tree = frameworks
    first, second = bench.run(tree, {"shop.Exiting", "shop.FourTest"})
    assert (first.cut_short, [*first.failed]) == (True, ["shop.Exiting#exits"])
    assert (second.cut_short, second.groups) == (False, {"shop.FourTest"})


def test_a_class_that_makes_up_ever_more_tests_is_ended(frameworks, monkeypatch):
    monkeypatch.setattr(runner, "_TESTS_PER_CLASS", 0.05)
    bench, tree = frameworks
    (run,) = bench.run(tree, {"shop.Endless"})
    assert [*run.failed.values()] == ["its class ran for more than 3 seconds"]


def test_modules_with_a_test_jar_and_a_processor_of_their_own(tmp_path):
    def maker(text):
        source = f"""class Maker extends AbstractProcessor {{
            public Set<String> getSupportedAnnotationTypes() {{
                return Collections.singleton("java.lang.Deprecated"); }}
            public boolean process(Set<? extends TypeElement> found, RoundEnvironment round) {{
                if (found.isEmpty()) return false;
                Filer filer = processingEnv.getFiler();
                try (Writer out = filer.createSourceFile("shop.Made").openWriter()) {{
                    out.write("package shop; class Made {{ static final int COUNT = {text}; }}");
                }} catch (IOException error) {{ throw new Error(error); }}
                return false; }} }}"""
        imports = (
            "java.io.*, java.util.*, javax.annotation.processing.*, javax.lang.model.element.*"
        )
        return java(source, "tool/src/main/java", imports)

    def core(total, **parts):
        return cart(total, root="core/src/main/java", **parts)

    own = "invalid.synthetic:%s:1"
    app = pom(own % "core", own % "tool", f"{own % 'core'}:test:test-jar", JUNIT_4, name="app")
    base = {
        "pom.xml": modules("app", "core", "tool"),
        "app/pom.xml": app,
        "core/pom.xml": pom(JUNIT_4, name="core"),
        "tool/pom.xml": pom(name="tool"),
        f"tool/{PROCESSORS}": "shop.Maker",
        **maker(1),
        **core("price + count", more="static void open() { }"),
        **cart_test(module="core/"),
        **junit("class Prices { static int usual() { return 5; } }", "core/"),
        **java(
            """class Till { @Deprecated static int sum(int price) throws Exception {
                Cart.open(); return Cart.total(price, Made.COUNT); } }""",
            "app/src/main/java",
        ),
        **junit(
            """class TillTest { @Test public void sums() throws Exception {
                assertTrue(new java.io.File("src/main/java/shop/Till.java").exists());
                assertEquals(Cart.total(5, 1), Till.sum(Prices.usual())); } }""",
            "app/",
        ),
    }
    right = core(RIGHT, more="static void open() { }")
    rows = Task(
        tmp_path,
        base,
        core("price * count", more="static void open() { }") | cart_test(MULTIPLIES, "core/"),
        right=right,
        breaks_a_user=core(RIGHT),
        changes_the_processor=right | maker(2),
    ).rows()
    assert verdicts(rows) == {
        "human": "passes",
        "right": "passes",
        "breaks_a_user": "does_not_compile",
        "changes_the_processor": "regresses",
    }
    assert rows["breaks_a_user"]["detail"].startswith("app/src/main/java/shop/Till.java")
    assert rows["changes_the_processor"]["failing"] == ["shop.TillTest#sums"]


def test_a_fix_that_adds_a_library_for_its_tests(tmp_path):
    base = {"pom.xml": pom()} | cart("price + count")
    later = {"pom.xml": SHOP["pom.xml"]}
    patches = {"right": cart(RIGHT), "wrong": cart(WRONG), "same_pom": later | cart(WRONG)}
    rows = Task(tmp_path, base, FIX | later, **patches).rows("tests")
    expected = {"human": "passes", "right": "passes", "wrong": "fails", "same_pom": "fails"}
    assert verdicts(rows) == expected
    assert rows["human"]["deciding_tests"] == ["shop.CartTest#multiplies"]


@pytest.mark.parametrize("level", [8, pytest.param(25, marks=pytest.mark.tools)])
def test_lombok(tmp_path, level):
    line = "class Line { @lombok.Getter private final int %s = 3; }"
    properties = tags(**{"maven.compiler.source": level})
    base = SHOP | {"pom.xml": pom(JUNIT_4, LOMBOK, properties=properties)} | java(line % "count")
    uses = cart("price * new Line().getCount()")
    prefix = {"lombok.config": "lombok.accessors.fluent = true"}
    patches = {"uses": uses, "renames": uses | java(line % "n"), "configures": uses | prefix}
    (tmp_path / "a").mkdir(), (tmp_path / "b").mkdir()
    assert verdicts((task := Task(tmp_path / "a", base, **patches)).rows("tests")) == {
        "human": "passes",
        "uses": "passes",
        "renames": "does_not_compile",
        "configures": "does_not_compile",
    }
    # Where the base does not build, no processor is run, and the getter is not there.
    broken = base | java("class Till extends absent.Machine { }")
    assert Task(tmp_path / "b", broken, FIX, task.cache, uses=uses).rows()["uses"] == {
        "verdict": "unknown",
        "detail": "the base does not build: src/main/java/shop/Till.java:2: "
        "package absent does not exist",
    }


@pytest.mark.tools
@pytest.mark.parametrize(
    ("release", "jdk", "allowed", "too_new"),
    [
        (11, 11, "var total = price * count; return total;", "record Line() { } return 6;"),
        (
            16,
            17,
            "record Line(int n) { } return new Line(6).n();",
            "return HexFormat.of().hashCode();",
        ),
        (21, 21, "return List.of(6).getFirst();", "int _ = 1; return 6;"),
        (25, 25, "int _ = 1; return 6;", "return switch (1L) { case long n -> 6; };"),
    ],
)
def test_a_later_java(tmp_path, release, jdk, allowed, too_new):
    properties = tags(**{"maven.compiler.release": release})
    base = {"pom.xml": pom(JUNIT_5, properties=properties)} | cart("price + count")
    test = f"""class CartTest {{ @Test void multiplies() throws Exception {{
        assertEquals({jdk}, Runtime.version().feature());
        assertEquals(6, Cart.total(2, 3)); }} }}"""
    patches = {"allowed": allowed, "too_new": too_new}
    patches = {name: cart(body, imports="java.util.*") for name, body in patches.items()}
    rows = Task(tmp_path, base, cart(RIGHT) | junit(test, imports=JUPITER), **patches).rows()
    assert verdicts(rows) == {"human": "passes", "allowed": "passes", "too_new": "does_not_compile"}
