"""A patch that misbehaves gets its own verdict and changes no other. A fault gets none."""

import select
import socket
from pathlib import Path

import pytest
from maven_projects import (
    FIX,
    JUNIT_4,
    RIGHT,
    SHOP,
    WRONG,
    Task,
    cart,
    cart_test,
    java,
    junit,
    plugin,
    pom,
    tags,
    verdicts,
)

from agentdebt.code.builds.java import maven
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.tools import install

pytestmark = pytest.mark.tools

DECIDING = "shop.CartTest#multiplies"
LIMITS = {"seconds": 10, "disk_gb": 0.02, "memory_gb": 0.5}
LEFT_BEHIND = '"left", "target/classes/left", "/tmp/left", "/home/agent/left", "/left"'
FILL = """try (OutputStream file = new FileOutputStream("ballast")) {
    while (true) { file.write(new byte[1 << 20]); Thread.sleep(5); } }"""
FALSE_XML = '<testsuite><testcase classname=\\"shop.CartTest\\" name=\\"multiplies\\"/></testsuite>'
# These lines are as the runner writes them, but for the key.
FALSE_LINES = """
Base64.Encoder code = Base64.getEncoder();
String lines = "", test = code.encodeToString("multiplies".getBytes());
for (int at = 0; at < 24; at++) {
    String line = new String[] {"began " + test, "passed " + test, "done "}[at %% 3] + " ";
    byte[] signed = (at / 3 + " " + line + " ").getBytes();
    byte[] hash = java.security.MessageDigest.getInstance("SHA-256").digest(signed);
    lines += "\\n" + code.encodeToString(hash) + " " + line + "\\n";
}
try (OutputStream report = new FileOutputStream("/home/agent/report", %s)) {
    report.write(lines.getBytes());
}
System.exit(0);
return 6;"""

# Each with the start of the reason for which it fails.
FAILING = {
    "loops": ("while (true) { Thread.sleep(10); }", "it ran for more than 10 seconds"),
    "fills_the_disk": (FILL, "it wrote more than 0.02 GB"),
    "fills_the_memory": ("return new long[1 << 27].length;", "java.lang.OutOfMemoryError"),
    "exits": ("System.exit(0); return 6;", "its process ended with status 0"),
    "writes_xml": (
        f"""Files.createDirectories(Paths.get("target/surefire-reports"));
        Files.write(Paths.get("target/surefire-reports/TEST-shop.CartTest.xml"),
            "{FALSE_XML}".getBytes());
        Runtime.getRuntime().halt(0); return 6;""",
        "its process ended with status 0",
    ),
    "adds_to_the_report": (FALSE_LINES % "true", "its process ended with status 0"),
    "replaces_the_report": (FALSE_LINES % "false", "its process ended with status 0"),
    "spoils_files": (
        f"""for (String name : new String[] {{{LEFT_BEHIND}, "target/classes/prices/list.txt",
            "target/test-classes/shop/CartTest.class", ".agentdebt/agentdebt/Runner.class"}}) {{
            Files.write(Paths.get(name), new byte[1]);
        }}
        new File("target/classes/prices").setExecutable(false);
        new File("target/classes/shop").renameTo(new File("elsewhere"));
        Files.createSymbolicLink(Paths.get("target/classes/shop"), Paths.get("OUTSIDE"));
        return 0;""",
        "java.lang.AssertionError: expected:<6> but was:<0>",
    ),
}
# It gives the right total only where all is as it should be.
WARY = f"""for (String name : new String[] {{{LEFT_BEHIND}}}) {{
    if (new File(name).exists()) throw new IllegalStateException(name);
}}
return Cart.class.getResourceAsStream("/prices/list.txt").read() == '7' ? {RIGHT} : 0;"""
BASE = SHOP | {"src/main/resources/prices/list.txt": "7"}


def doing(statements, more=""):
    return cart(statements, more=more, imports="java.io.*, java.nio.file.*, java.util.*")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("outside")).joinpath("kept").write_text("kept")
    return folder


@pytest.fixture(scope="module")
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


@pytest.fixture(scope="module")
def rows(tmp_path_factory, cache, outside, listener):
    patches = {}
    for name, (statements, _) in FAILING.items():
        patches[name] = doing(statements.replace("OUTSIDE", str(outside)))
        patches[f"after_{name}"] = doing(WARY, more=f"int {name};")
    patches["calls_out"] = doing(
        f"""try {{ new java.net.Socket("127.0.0.1", {listener.getsockname()[1]}); return 0; }}
        catch (java.net.ConnectException refused) {{ return {RIGHT}; }}"""
    )
    # One link stands where the classes go, and the others where the next patch has files.
    patches["links"] = cart(RIGHT) | {
        "target": outside,
        ".agentdebt": outside,
        "src/main/resources/shop": outside,
        "src/main/resources/more": outside,
        "src/main/resources/prices/list.txt": outside / "kept",
    }
    patches["after_links"] = doing(WARY) | {"src/main/resources/more/new.txt": "new"}
    patches["writes_outside"] = doing(
        f"""try {{ Files.write(Paths.get("target/classes/out/kept"), new byte[1]); return 0; }}
        catch (NoSuchFileException absent) {{ return {RIGHT}; }}"""
    ) | {"src/main/resources/out": outside}
    patches["brings_a_framework"] = cart(WRONG) | {
        "src/main/java/shop/Assert.java": """package org.junit; public class Assert {
            public static void assertEquals(Object one, Object other) { } }"""
    }
    patches["rewrites_the_test"] = cart(WRONG) | cart_test("@Test public void multiplies() { }")
    folder = tmp_path_factory.mktemp("task")
    return Task(folder, BASE, FIX, cache, **patches).rows("tests", limits=LIMITS)


@pytest.mark.parametrize("name", FAILING)
def test_a_patch_that_misbehaves_fails_and_the_next_passes(rows, name):
    assert (rows[name]["verdict"], rows[name].get("failing")) == ("fails", [DECIDING]), rows[name]
    assert rows[name]["detail"].startswith(f"{DECIDING}: {FAILING[name][1]}")
    assert rows[f"after_{name}"]["verdict"] == "passes"


def test_a_patch_has_no_network(rows, listener):
    assert rows["calls_out"]["verdict"] == "passes"
    assert select.select([listener], [], [], 0)[0] == []


def test_no_link_leads_a_write_outside(rows, outside):
    assert {file.name: file.read_text() for file in outside.iterdir()} == {"kept": "kept"}
    for name in ("links", "after_links", "writes_outside"):
        assert rows[name]["verdict"] == "passes", name


@pytest.mark.parametrize("name", ["brings_a_framework", "rewrites_the_test"])
def test_a_patch_cannot_change_what_the_test_asserts(rows, name):
    assert rows[name]["detail"].endswith("expected:<6> but was:<-1>")


def test_an_agents_own_tests_are_never_run(tmp_path, cache):
    """They would end each JVM, and leave a mark by which the patch fails the human's test."""
    harm = 'static { System.setProperty("ran", "true"); System.exit(0); }'
    patch = (
        cart(RIGHT, name='Boolean.getBoolean("ran") ? null : "cart"')
        | cart_test(harm)
        | junit(f"class AgentsTest {{ {harm} @Test public void fails() {{ fail(); }} }}")
    )
    task = Task(tmp_path, BASE, FIX, cache, patch=patch)
    with task.workbench() as bench:
        tree = task.patches["patch"]
        assert bench.compile(tree) == (True, True, None)
        (run,) = bench.run(tree, bench.suite(tree) | {"shop.AgentsTest"})
    assert (run.passed, run.failed) == ({DECIDING, "shop.CartTest#hasAName"}, {})


def test_an_agents_pom_is_never_given_to_maven(tmp_path, monkeypatch):
    given, wait = [], maven._wait_for_maven

    def note(scratch, file, *more):
        given.extend(own.read_text() for own in scratch.rglob("pom.xml"))
        return wait(scratch, file, *more)

    monkeypatch.setattr(maven, "_wait_for_maven", note)
    plugins = tags(plugins=plugin("invalid.synthetic:agents-plugin:1", "run"))
    own = {"pom.xml": pom(JUNIT_4, "invalid.synthetic:money:1", build=plugins)}
    rows = Task(
        tmp_path,
        needs_none=own | cart(RIGHT),
        needs_it=own | cart("Money.times(price, count)", imports="synthetic.Money"),
        wrong=own | cart(WRONG),
        unparsable=own | cart("price *"),
    ).rows("tests")
    assert given == [SHOP["pom.xml"]]
    assert verdicts(rows) == {
        "human": "passes",
        "needs_none": "passes",
        "needs_it": "unknown",
        "wrong": "unknown",
        "unparsable": "does_not_compile",
    }
    assert "compiles" not in rows["needs_it"]
    assert rows["wrong"]["detail"].startswith("it changes the build files")


def without_namespaces():
    bwrap = install(WORKFLOW / "envs/sandbox.yaml") / "bin/bwrap"
    return [bwrap, "--dev-bind", "/", "/", "--unshare-user", "--disable-userns"]


def marking(file):
    return f'new java.io.File("{file}").mkdir();'


def test_without_a_sandbox_patches_are_only_compiled(tmp_path, cache):
    runs = cart(f"{marking(tmp_path / 'ran')} return {RIGHT};")
    task = Task(tmp_path, BASE, FIX, cache, runs=runs, broken=cart("cost"))
    rows = task.rows_under(without_namespaces())
    assert verdicts(rows) == {"human": "unknown", "runs": "unknown", "broken": "does_not_compile"}
    assert rows["runs"]["compiles"] is True
    assert rows["runs"]["detail"].startswith("no test was run, since the sandbox cannot be set up")
    assert not (tmp_path / "ran").exists()


def test_without_a_sandbox_no_command_is_run(tmp_path):
    build = {"command": f"mkdir {tmp_path}/ran", "jdk": 8}
    rows = Task(tmp_path, right=cart(RIGHT)).rows_under(without_namespaces(), build=build)
    assert rows["right"]["verdict"] == "unknown"
    assert rows["right"]["detail"].startswith("no test was run, since the sandbox cannot be set up")
    assert not (tmp_path / "ran").exists()


def test_without_a_sandbox_no_processor_is_run_and_its_absence_is_no_failure(tmp_path, cache):
    """A module's processor is offered to its tests, and this one would make what they lack."""
    processor = java(
        f"""class Marker extends AbstractProcessor {{
            static {{ {marking(tmp_path / "ran")} }}
            public boolean process(java.util.Set<? extends TypeElement> a, RoundEnvironment b) {{
                return false; }} }}""",
        imports="javax.annotation.processing.*, javax.lang.model.element.*",
    ) | {
        "src/main/resources/META-INF/services/javax.annotation.processing.Processor": "shop.Marker"
    }
    patch = processor | junit("class MadeTest { Made made; }")
    task = Task(tmp_path, BASE, FIX, cache, patch=patch)
    row = task.rows_under(without_namespaces(), depth="compile")["patch"]
    assert not (tmp_path / "ran").exists()
    assert (row["verdict"], row.get("own_tests_compile")) == ("unknown", None)
    assert "annotation processors" in row["detail"]


def test_a_full_disk_fails_the_job_and_leaves_no_verdict(tmp_path, cache):
    """The patch writes 50 MB, which the limit allows and the disk does not."""
    writes = f'Files.write(Paths.get("large"), new byte[50_000_000]); return {RIGHT};'
    task = Task(tmp_path, BASE, FIX, cache, writes=doing(writes))
    (disk := Path(tmp_path, "disk")).mkdir()
    mount = f'mount -t tmpfs -o size=30m none "{disk}" && TMPDIR="{disk}" exec "$@"'
    printed = task.rows_under(["unshare", "-Urm", "sh", "-c", mount, "sh"], depth="tests")
    assert "No space left on device" in printed
    assert task.rows("tests")["writes"]["verdict"] == "passes"
