"""Agents that compile and test in the sandbox, on synthetic Maven projects."""

import re
import shutil
from pathlib import Path

import pytest
from attempting import in_turn, shell
from equipping import Equipped, search
from frameworks import ends, runs
from maven_projects import (
    FIX,
    JUNIT_4,
    MULTIPLIES,
    SHOP,
    Task,
    cart,
    cart_test,
    java,
    junit,
    modules,
    plugin,
    pom,
    tags,
)
from scripted_endpoint import call, say
from vendors import BY_API

from agentdebt.code.builds.checkout import files_of
from agentdebt.code.builds.config import BuildKeys
from agentdebt.code.builds.java.maven import Builds
from agentdebt.code.builds.kit import Kit
from agentdebt.code.builds.registry import fetch_builds
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.tables.verification import TOOLCHAINS

pytestmark = pytest.mark.tools

CART, TESTS = "src/main/java/shop/Cart.java", "src/test/java/shop"
MENDS = f"sed -i 's/price + count/price * count/' {CART}"
LITTER = 'new java.io.FileWriter("litter.txt").close(); System.out.println("I was here");'
LITTERS = junit(f"class LitterTest {{ @Test public void writes() throws Exception {{{LITTER}}} }}")


def equipped(folder, base=SHOP, fix=FIX, **build):
    task = Task(folder, base, fix)
    return Equipped(folder, task.store, task.trees, task.cache, **build)


def writes(files):
    return "\n".join(f"cat > {path} <<'END'\n{text}END" for path, text in files.items())


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The fix brings a library, and a test of its own."""
    fix = (
        FIX | {"pom.xml": pom(JUNIT_4, "commons-cli:commons-cli:1.2")} | junit("class HumanTest {}")
    )
    return equipped(tmp_path_factory.mktemp("shop"), SHOP | LITTERS, fix)


def test_an_agent_sees_its_test_fail_mends_the_code_and_sees_it_pass(shop):
    suite, _, red, _, green, noisy, own = shop.run(
        "run-tests",
        writes(cart_test(MULTIPLIES)),
        "run-tests CartTest",
        MENDS,
        f"cd {TESTS} && run-tests CartTest.java",
        "run-tests shop.LitterTest#writes",
        "cd /tmp && echo 'class T { public static void main(String[] a) throws Exception "
        "{ System.out.println(shop.Cart.total(4, 5)); } }' > T.java && javac T.java && java T",
    )
    assert suite == (0, "2 passed, 0 failed, 0 skipped.")
    assert red.status == 1
    assert red.text.splitlines() == [
        "FAILED shop.CartTest#multiplies",
        "  java.lang.AssertionError: expected:<6> but was:<5>",
        "    at shop.CartTest.multiplies(CartTest.java:4)",
        "1 passed, 1 failed, 0 skipped.",
    ]
    assert green == (0, "2 passed, 0 failed, 0 skipped.")
    assert noisy == (0, "I was here\n1 passed, 0 failed, 0 skipped.")
    assert own == (0, "20")
    assert re.findall(r"(?m)^\+\+\+ b/(.*)", shop.summary["patch"]) == [
        CART,
        f"{TESTS}/CartTest.java",
    ]
    assert shop.summary["left_out"] == []
    assert "`run-tests CLASS...`" in shop.requests[0]["messages"][0]["content"]


def test_whatever_goes_wrong_is_said_and_has_a_status(shop):
    exits = junit("class AExitTest { @Test public void exits() { System.exit(0); } }")
    unknown, _, crash, _, others, own, both, _, broken, _, none = shop.run(
        "run-tests NoSuchTest",
        writes(exits),
        "run-tests AExitTest CartTest",
        writes(junit("class BrokenTest { Nothing here; }")),
        "run-tests CartTest",
        "run-tests BrokenTest",
        "compile",
        f"sed -i 's/price + count/price + cuont/' {CART}",
        "run-tests CartTest",
        f"sed -i s/cuont/count/ {CART} && rm {TESTS}/*",
        "run-tests",
    )
    assert unknown.status == 2
    assert "no test class or module NoSuchTest" in unknown.text
    assert crash.status == 1
    assert "FAILED shop.AExitTest\n  The JVM ended with status 0" in crash.text
    assert crash.text.endswith("1 passed, 1 failed, 0 skipped.")
    assert others == (0, "1 passed, 0 failed, 0 skipped.")
    assert own.status == both.status == 1
    assert all("BrokenTest.java:4: error: cannot find symbol" in a.text for a in (own, both))
    assert broken.status == 1
    assert f"/repo/{CART}:3: error: cannot find symbol" in broken.text
    assert broken.text.endswith("Compiling failed. No test ran.")
    assert none == (1, "No test ran.")


def test_the_sandbox_has_nothing_of_the_fix_of_maven_or_of_this_machine(shop):
    listed, of_the_system, maven, written, settings = shop.run(
        search("org/junit/Test.class|HumanTest|commons-cli|org/apache/maven/|maven-repo"),
        # The jars of the system's JDK stay, for an agent that runs on it.
        "grep -E '^/(usr|lib).*!/.*class$' /tmp/everything | grep -v -m 20 '^[^!]*/jvm/'",
        "mvn --version",
        "touch /opt/toolchain/lib/new.jar || touch $JAVA_HOME/bin/new",
        "cat /opt/toolchain/build.properties /opt/toolchain/bin/*; echo $JAVA_HOME $CLASSPATH",
    )
    assert listed.text == "/opt/toolchain/lib/junit-junit-4.13.2.jar!/org/junit/Test.class"
    assert of_the_system == (1, "")
    assert maven.status == 127
    assert written.status
    assert written.text.count("Read-only") == 2
    assert not re.search(f"{Path.home()}/|{shop.folder}|agentdebt-", settings.text)


def test_what_is_built_does_not_count_against_the_disk_limit(tmp_path):
    bulk = {"src/test/resources/bulk.txt": "x" * 3_000_000}
    own = equipped(tmp_path, SHOP | bulk)
    (answer,) = own.run("run-tests && sleep 1", limits={"disk_gb": 0.002})
    assert (answer.status, own.summary["outcome"]) == (0, "finished")
    filling = shell("head -c 40000000 /dev/zero > /tmp/own; sleep 60")
    assert own.attempt(None, filling, limits={"disk_gb": 0.002})["outcome"] == "out_of_disk"


def test_modules_resources_and_surefires_settings_hold_as_under_maven(tmp_path):
    filtering = tags(resource=tags(directory="src/main/resources", filtering="true"))
    surefire = plugin(
        "org.apache.maven.plugins:maven-surefire-plugin:3.2.5",
        excludes=tags(exclude="**/Known*"),
        systemPropertyVariables=tags(own="${user.home}/x", here="${basedir}"),
    )
    checks = """class TillTest { @org.junit.jupiter.api.Test void holds() throws Exception {
        java.io.InputStream text = Cart.class.getResourceAsStream("/version.txt");
        assertEquals("7", new java.util.Scanner(text).nextLine());
        assertEquals("/home/agent/x", System.getProperty("own"));
        assertEquals(new java.io.File("").getAbsolutePath(), System.getProperty("here"));
        assertTrue(new java.io.File("target/test-classes/shop/TillTest.class").exists());
        java.net.InetAddress.getLocalHost();
    } }"""
    asserting = "static org.junit.jupiter.api.Assertions.*"
    needs = "invalid.synthetic:core:7", "org.junit.jupiter:junit-jupiter-api:5.10.2:test"
    known = "class KnownTest { @org.junit.jupiter.api.Test void fails() { fail(); } }"
    base = {
        "pom.xml": modules("core", "till"),
        "core/pom.xml": pom(name="core", version="7", build=tags(resources=filtering)),
        "core/src/main/resources/version.txt": "${project.version}\n",
        "till/pom.xml": pom(*needs, name="till", build=tags(plugins=surefire)),
        **cart("0", root="core/src/main/java"),
        **junit(checks, "till/", asserting),
        **junit(known, "till/", asserting),
    }
    own = equipped(tmp_path, base, cart("1", root="core/src/main/java"), jdk=17)
    suite, named, _, changed, version = own.run(
        "run-tests till",
        "run-tests KnownTest",
        "echo 8 > core/src/main/resources/version.txt",
        "run-tests",
        "java -version",
    )
    assert suite == (0, "1 passed, 0 failed, 0 skipped.")
    assert named.status == 1
    assert "FAILED shop.KnownTest#fails" in named.text
    assert changed.status == 1
    assert "expected: <7> but was: <8>" in changed.text
    assert '"17.' in version.text
    assert own.summary["terms"]["toolchain_version"] == "1, JDK 17"


def test_sources_are_generated_from_the_base_even_if_the_fix_was_built_first(tmp_path):
    """The plugin reads a folder that verification does not count among the build's files."""
    copies = plugin(
        "org.codehaus.mojo:templating-maven-plugin:1.0.0", "filter-sources", sourceDirectory="made"
    )
    base = SHOP | {"pom.xml": pom(JUNIT_4, build=tags(plugins=copies))}
    base |= java("class Made { int old; }", "made")
    task = Task(tmp_path, base, FIX | java("class Made { int hint; }", "made"))
    with open_sources(task.store, {}) as sources:
        fetch_builds(sources, BuildKeys(), task.cache, [task.trees.human])
        shared = Builds(sources.store, BuildKeys(), task.cache).of(
            files_of(sources, task.trees.base)
        )
    assert any(b"hint" in content for content in shared.generated.values())
    own = Equipped(tmp_path, task.store, task.trees, task.cache)
    members, found = own.run(
        "compile && javap -p shop.Made", "grep -r hint /opt/toolchain/generated"
    )
    assert "int old;" in members.text
    assert found == (1, "")


@pytest.mark.parametrize(
    ("library", "folder", "names", "withheld"),
    [
        # JUnit brings it.
        (None, "org/hamcrest", "Matcher Description BaseMatcher", "org.hamcrest:hamcrest-core"),
        # Mockito 1 holds it, as org.mockito.asm.
        ("org.mockito:mockito-core:1.10.19", "org/objectweb/asm", "ClassReader Label Opcodes", ""),
    ],
)
def test_a_library_that_holds_the_project_is_withheld(tmp_path, library, folder, names, withheld):
    root, package = f"src/main/java/{folder}", folder.replace("/", ".")
    own = {f"{root}/{n}.java": f"package {package}; public class {n} {{}}" for n in names.split()}
    base = SHOP | own | ({"pom.xml": pom(JUNIT_4, f"{library}:test")} if library else {})
    row = equipped(tmp_path, base).row
    withheld = withheld or library.rpartition(":")[0]
    assert row["withheld"] == [withheld]
    kit = Kit.model_validate_json(row["kit"]).folders["/opt/toolchain"]
    jars = " ".join(jar.name for jar in kit.glob("lib/*"))
    assert "junit-4.13.2" in jars
    assert withheld.partition(":")[2] not in jars


@pytest.mark.parametrize(
    ("change", "detail"),
    [
        (cart("nowhere"), "the base does not build: .*cannot find symbol"),
        ({"pom.xml": None}, "the base has no pom.xml at its top"),
    ],
)
def test_a_base_that_does_not_build_has_no_kit_and_no_attempt(tmp_path, warnings, change, detail):
    own = equipped(tmp_path, {path: text for path, text in (SHOP | change).items() if text})
    assert re.match(detail, own.row["detail"])
    assert "compiler" not in own.row
    assert "1 of 1 tasks have no toolchain" in " ".join(warnings())
    with pytest.raises(UserError, match="is not installed here"):
        own.run("true")
    assert not own.requests


@pytest.mark.parametrize(
    ("lost", "message"), [("", "--forcerun toolchain_builds"), ("classes", "does not start")]
)
def test_tools_that_are_lost_stop_the_attempt_before_it_asks(shop, tmp_path, lost, message):
    kit = Kit.model_validate_json(shop.row["kit"])
    kit.folders["/opt/toolchain"] = shutil.copytree(kit.folders["/opt/toolchain"], tmp_path / "kit")
    shutil.rmtree(tmp_path / "kit" / lost)
    file = shop.folder / TOOLCHAINS.file.format(project="shop")
    TOOLCHAINS.write([shop.row | {"kit": kit.model_dump_json()}], file)
    try:
        with pytest.raises(UserError, match=message):
            shop.run("true")
    finally:
        TOOLCHAINS.write([shop.row], file)
    assert not shop.requests


def test_opencode_gets_its_shell(shop):
    command = "[[ $0 == *bash ]] && echo > /tmp/trial && cat /tmp/trial && run-tests CartTest"
    script = in_turn(call("bash", command=command, description="Test"), say("Done."))
    summary = shop.attempt(script, {"agent": "opencode"})
    assert "1 passed, 0 failed" in shop.requests[-1]["messages"][-1]["content"]
    assert summary["terms"]["tools"] == ["bash", "edit", "glob", "grep", "read"]


@pytest.mark.tools
@pytest.mark.parametrize(("agent", "api"), [("mini-swe-agent", "chat"), ("codex", "responses")])
def test_the_other_pinned_agents_find_the_commands_and_keep_their_bash(shop, agent, api):
    def script(request):
        return (
            ends(agent)
            if "1 passed, 0 failed" in str(request)
            else runs(agent, "[[ $0 == *bash ]] && run-tests CartTest")
        )

    model = {"agent": agent, "api_key_env": "MODEL_KEY"}
    summary = shop.attempt(script, model, BY_API[api], limits={"requests": 8})
    assert (summary["outcome"], summary["patch"]) == ("finished", "")
