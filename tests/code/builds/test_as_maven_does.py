"""Settings of Maven, Surefire and the frameworks, in synthetic projects.

The expected results are those of `mvn test` on the same files.
"""

import pytest
from maven_projects import (
    JUNIT_4,
    RIGHT,
    Task,
    cart,
    cart_test,
    junit,
    modules,
    plugin,
    pom,
    tags,
    verdicts,
)

from agentdebt.code.builds.workbench import joined

pytestmark = pytest.mark.tools

SUREFIRE = "org.apache.maven.plugins:maven-surefire-plugin:3.5.4"
COMPILER = "org.apache.maven.plugins:maven-compiler-plugin:3.13.0"
JUPITER = "org.junit.jupiter.api.*, static org.junit.jupiter.api.Assertions.*"
TESTNG = "org.testng.annotations.*, static org.testng.Assert.*"
RUNS = "@Test public void runs() { }"


def results(folder, files, **build):
    """The tests of the suite that pass, and those that fail, without their package."""
    task = Task(folder, files | cart("0"), cart("1"))
    with task.workbench(**build) as bench:
        assert not bench.unusable
        run = joined(bench.run(task.trees.human, bench.suite(task.trees.human)))
    return [{test.replace("shop.", "") for test in own} for own in (run.passed, run.failed)]


def checks(name, annotation="@Test", **own):
    tests = (f"{annotation} public void {n}() throws Exception {{ {own[n]}; }}" for n in own)
    return f"class {name} {{ {' '.join(tests)} }}"


def is_set(name, value):
    return f'assertEquals("{value}", System.getProperty("{name}"))'


def reads(name, value):
    stream = f'Cart.class.getResourceAsStream("/{name}")'
    return f'assertEquals("{value}", new java.util.Scanner({stream}).nextLine())'


def execution(name, phase="test", **configuration):
    goals = tags(goal="test")
    return tags(
        execution=tags(id=name, phase=phase, goals=goals, configuration=tags(**configuration))
    )


EXECUTIONS = (
    execution(
        "default-test",
        includes=tags(include="!**/Other*, !**/Late*, !**/Left*"),
        excludes=tags(exclude="**/Absent*"),
        excludedGroups="shop.Slow",
    )
    + execution(
        "other",
        includes=tags(include="%regex[.*OtherOne.*], %regex[.*OtherTwo.*]"),
        argLine="-Dtill=open",
    )
    + execution("late", "integration-test", includes=tags(include="**/Late*"))
)
SELECTING = {
    "pom.xml": pom(
        JUNIT_4,
        build=tags(
            plugins=plugin(SUREFIRE).replace("<conf", f"{tags(executions=EXECUTIONS)}<conf", 1)
        ),
    ),
    **junit(f"class Plain {{ {RUNS} public static class Inner {{ {RUNS} }} }}"),
    **junit(checks("OtherOne", runs=is_set("till", "open"))),
    **junit(f"class OtherTwo {{ {RUNS} public static class Inner {{ {RUNS} }} }}"),
    **junit(f"class LateTest {{ {RUNS} }}"),
    **junit(f"class LeftTest {{ {RUNS} }}"),
    **junit("interface Slow { }"),
    **junit("interface Slower extends Slow { }"),
    **junit("interface SlowButWanted { }"),
    **junit(
        """class Grouped {
            @Category(Slow.class) @Test public void slow() { }
            @Category(Slower.class) @Test public void slower() { }
            @Category(SlowButWanted.class) @Test public void runs() { } }""",
        imports="org.junit.*, org.junit.experimental.categories.*",
    ),
}


def test_each_execution_of_surefire_selects_its_own_classes(tmp_path):
    names = "Plain", "OtherOne", "OtherTwo", "Grouped"
    expected = {f"{name}#runs" for name in names} | {"Plain#runs(Plain$Inner)"}
    assert results(tmp_path, SELECTING) == [expected, set()]


SETTINGS = {
    "config": is_set("till", "open"),
    "configInResource": reads("config", "open"),
    "filter": reads("filtered", "EUR"),
    "model": reads("model", "shop-1"),
    "empty": is_set("empty", ""),
    "backslash": is_set("digit", r"\\d"),
    "variableWins": is_set("twice", "variable"),
    "oldStyle": is_set("old", "style"),
    "ownFile": is_set("listed", "too"),
    "charset": 'assertEquals("UTF-8", java.nio.charset.Charset.defaultCharset().name())',
}
CONFIGURED = {
    "pom.xml": pom(
        "org.junit.jupiter:junit-jupiter-api:5.10.2:test",
        build=tags(
            filters=tags(filter="src/main/filters/shop.properties"),
            resources=tags(resource=tags(directory="src/main/resources"))
            + tags(resource=tags(directory="src/main/resources", filtering="true")),
            plugins=plugin(COMPILER, release="8", testSource="1.7")
            + plugin(
                SUREFIRE,
                argLine=r"--add-opens java.base/java.lang=ALL-UNNAMED -Ddigit=\d -Dtwice=line",
                systemPropertyVariables=tags(empty="", twice="variable"),
                systemProperties=tags(old="style"),
                systemPropertiesFile="src/test/system.properties",
                properties=tags(
                    configurationParameters="junit.jupiter.testinstance.lifecycle.default = "
                    "per_class\n junit.jupiter.execution.parallel.enabled = false"
                ),
            ),
        ),
    ),
    ".mvn/maven.config": "--settings .mvn/settings.xml -T 1 -Dtill=open -Dother=1",
    ".mvn/settings.xml": "<settings/>",
    "src/main/filters/shop.properties": "currency = EUR",
    "src/test/system.properties": "listed = too",
    "src/main/resources/config": "${till}",
    "src/main/resources/filtered": "${currency}",
    "src/main/resources/model": "${project.build.finalName}",
    **junit(checks("SettingsTest", **SETTINGS), imports=JUPITER),
    **junit(
        f"class OnceTest {{ @BeforeAll void once() {{ Runnable idle = () -> {{ }}; }} {RUNS} }}",
        imports=JUPITER,
    ),
}


def test_the_settings_of_tests_and_resources(tmp_path):
    expected = {f"SettingsTest#{name}" for name in SETTINGS} | {"OnceTest#runs"}
    assert results(tmp_path, CONFIGURED) == [expected, set()]


SUITE = "".join(f"<class name='shop.{name}'/>" for name in ("Checks", "Quiet", "Maker"))
OF_TESTNG = {
    "pom.xml": pom(
        "org.testng:testng:7.5.1:test",
        build=tags(plugins=plugin(SUREFIRE, suiteXmlFiles=tags(suiteXmlFile="testng.xml"))),
    ),
    "testng.xml": f"<suite name='a'><test name='b'><classes>{SUITE}</classes></test></suite>",
    **junit(
        """class Checks {
            @Test(timeOut = 50) public void hangs() throws Exception { Thread.sleep(9000); }
            static class Row { public String toString() { return "at " + System.nanoTime(); } }
            @DataProvider public Object[][] rows() {
                return new Object[][] {{"a", new Row()}, {"a", null}, {"a", new Row()}}; }
            @Test(dataProvider = "rows") public void each(String s, Row row) { assertNotNull(row); }
        }""",
        imports=TESTNG,
    ),
    **junit("class Quiet { @Test void runs() { } }", imports=TESTNG),
    **junit(
        f"""class Maker {{ @Factory public Object[] all() {{ return new Object[] {{new Made(1)}}; }}
            public static class Made {{ Made(int n) {{ }} {RUNS} }} }}""",
        imports=TESTNG,
    ),
}


def test_testng_with_a_suite_file_a_time_limit_and_a_factory(tmp_path):
    assert results(tmp_path, OF_TESTNG) == [
        {"Checks#each[a, _]", "Checks#each[a, _] 2", "Quiet#runs", "Maker#runs"},
        {"Checks#hangs", "Checks#each[a, null]"},
    ]


def on_the_platform(version):
    build = tags(plugins=plugin(SUREFIRE) + plugin(COMPILER))
    return {
        "pom.xml": pom(f"org.junit.jupiter:junit-jupiter-params:{version}:test", build=build),
        **junit(
            """class KindsTest {
                @ParameterizedTest @ValueSource(ints = {1, 2}) void each(int n) { assert n == 1; }
                @TestFactory Stream<DynamicTest> made() {
                    return Stream.of(DynamicTest.dynamicTest("any", () -> { })); }
                @Test void assumes() { Assumptions.assumeTrue(false); }
                @Disabled @Test void disabled() { }
                @Nested class Inner { @Test void runs() { } }
                static class LeftOutTest { @Test void runs() { } }
                @AfterAll static void leaks() { throw new Error(); } }""",
            imports=f"{JUPITER}, org.junit.jupiter.params.*, org.junit.jupiter.params.provider.*, "
            "java.util.stream.*",
        ),
    }


@pytest.mark.parametrize("version", ["5.3.2", "6.0.1"])
def test_an_early_and_a_late_junit_platform(tmp_path, version):
    assert results(tmp_path, on_the_platform(version)) == [
        {"KindsTest#each(int)[1]", "KindsTest#made[1]", "KindsTest#runs(KindsTest$Inner)"},
        {"KindsTest#each(int)[2]", "KindsTest#"},
    ]


PAGE = "app/src/main/webapp/page"
SHOWS = f"""@Test public void shows() throws Exception {{
    assertEquals(6, Cart.total(2, 3));
    java.io.File page = new java.io.File("{PAGE.removeprefix("app/")}");
    assertEquals("total", new java.util.Scanner(page).next()); }}"""


def app(total, **parts):
    return cart(total, root="app/src/main/java", **parts)


TWINS = {
    "pom.xml": modules("app", "old"),
    "app/pom.xml": pom(JUNIT_4, name="app"),
    "old/pom.xml": pom(JUNIT_4, name="old"),
    PAGE: "sum",
    **app("price + count"),
    **cart_test(module="app/"),
    **junit(f"class CartTest {{ {RUNS} }}", "old/"),
    **junit(
        f"""class LeakTest {{ {RUNS}
            @AfterClass public static void isClosed() {{ assertEquals(4, Cart.name().length()); }}
            @AfterClass public static void isIdle() {{ assertNull(System.getProperty("busy")); }}
            @Before public void opens() {{ Cart.name(); }} }}""",
        "app/",
    ),
}
TWINS_FIX = app("price * count") | cart_test(SHOWS, "app/") | {PAGE: "total"}
TWINS_PATCHES = {
    "right": app(RIGHT) | {PAGE: "total"},
    "without_the_page": app(RIGHT),
    "leaks": app(RIGHT, more='static { System.setProperty("busy", ""); }') | {PAGE: "total"},
}


def test_a_page_a_teardown_and_one_name_in_two_modules(tmp_path):
    rows = Task(tmp_path, TWINS, TWINS_FIX, **TWINS_PATCHES).rows(runs=2)
    assert verdicts(rows) == {
        "human": "passes",
        "right": "passes",
        "without_the_page": "fails",
        "leaks": "regresses",
    }
    assert rows["leaks"]["failing"] == ["shop.LeakTest#"]
