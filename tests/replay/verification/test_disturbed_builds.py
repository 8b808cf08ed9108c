"""A killed child or a full disk gives the verdicts of an undisturbed run, or else none at all."""

import signal
import threading
from contextlib import contextmanager, suppress

import psutil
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
    pom,
    tags,
    verdicts,
)

from agentdebt.core.runtime.user_messages import UserError

pytestmark = pytest.mark.tools

CALM = {"human": "passes", "right": "passes", "wrong": "fails"}
PATCHES = {"right": cart(RIGHT), "wrong": cart(WRONG)}
# Where it is about to pass, it has a child for a while, so that the moment of a kill is known.
SLOW = """@Test public void multiplies() throws Exception {
    assertEquals(6, Cart.total(2, 3));
    new ProcessBuilder("sleep", "0.71").start().waitFor();
}"""
COMMAND = """
if grep -q '[*]' src/main/java/shop/Cart.java; then sleep 0.71; else failure='<failure/>'; fi
echo "<testcase classname='shop.CartTest' name='multiplies'>$failure</testcase>" > TEST-cart.xml
"""


@contextmanager
def killing(choose, ending=signal.SIGKILL):
    """Signal the first process that `choose` returns for one of this test's descendants."""
    killed, over = [], threading.Event()

    def watch():
        while not (killed or over.wait(0.03)):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if not killed and (victim := choose(process)):
                        victim.send_signal(ending)
                        killed.append(victim)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        over.set()
        watcher.join()
    assert killed


def the_tests(process):
    return process.cmdline() == ["sleep", "0.71"] and process.parent()


def the_compiler(process):
    return process.name() == "java" and "agentdebt.Compiler" in process.cmdline() and process


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_kill_of_the_fixs_tests_does_not_leave_the_task_without_any(tmp_path, ending):
    task = Task(tmp_path, SHOP, FIX | cart_test(SLOW), **PATCHES)
    with killing(the_tests, ending):
        assert verdicts(task.rows("tests", runs=3)) == CALM


def test_a_kill_of_a_command_changes_no_verdict(tmp_path):
    task = Task(tmp_path, **PATCHES)
    with killing(the_tests):
        rows = task.rows("tests", build={"command": COMMAND, "reports": "*.xml", "jdk": 8})
    assert verdicts(rows) == CALM


def test_tests_that_are_killed_every_time_have_not_failed(tmp_path):
    kills = 'new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor(); return 6;'
    row = Task(tmp_path, kills=cart(kills)).rows("tests")["kills"]
    assert row["verdict"] == "unknown"
    assert row["detail"].startswith("its tests were killed each time")


def test_a_killed_compiler_fails_the_job(tmp_path):
    task = Task(tmp_path, **PATCHES)
    with killing(the_compiler), pytest.raises(UserError, match="the compiler was killed"):
        task.rows("compile")
    assert set(verdicts(task.rows("compile")).values()) == {"compiles"}


def test_a_killed_maven_fails_the_job_and_does_not_show_its_options(tmp_path):
    def maven(process):
        return process.name() == "java" and process.cmdline()[-1] == "validate" and process

    with killing(maven), pytest.raises(UserError, match=r"^Maven was killed, [\w ]+; run again$"):
        Task(tmp_path).rows("compile")


def with_little_room(task, megabytes, depth):
    """Return the rows, or else what was printed."""
    (disk := task.cache.with_name("disk")).mkdir()
    mount = f'mount -t tmpfs -o size={megabytes}m none "{disk}" && TMPDIR="{disk}" exec "$@"'
    return task.rows_under(["unshare", "-Urm", "sh", "-c", mount, "sh"], depth=depth)


def test_classes_that_fill_the_disk_for_a_moment_do_compile(tmp_path):
    """They take 12 MB, and are deleted before anything looks at the disk."""
    classes = "".join(f"static class C{n} {{ String own = LONG; }}" for n in range(200))
    large = java(f'class Large {{ static final String LONG = "{"x" * 60_000}"; {classes} }}')
    task = Task(tmp_path, large=cart(RIGHT) | large)
    assert "No space left on device" in with_little_room(task, 8, "compile")
    assert task.rows("compile")["large"]["verdict"] == "compiles"


def test_a_test_that_fills_the_disk_and_clears_up_has_not_failed(tmp_path):
    writes = f"""try {{ Files.write(Paths.get("large"), new byte[10_000_000]); }}
        finally {{ Files.delete(Paths.get("large")); }}
        return {RIGHT};"""
    task = Task(tmp_path, writes=cart(writes, imports="java.nio.file.*"))
    assert "No space left on device" in with_little_room(task, 8, "tests")
    assert task.rows("tests")["writes"]["verdict"] == "passes"


def test_a_failure_that_only_speaks_of_a_full_disk_counts(tmp_path):
    task = Task(tmp_path, says=cart('throw new java.io.IOException("No space left on device");'))
    assert task.rows("tests", limits={"disk_gb": 0.01})["says"]["verdict"] == "fails"


def test_a_generator_that_is_killed_leaves_no_build_without_its_sources(tmp_path):
    made = "target/generated/shop"
    script = f"sleep 0.71; mkdir -p {made}; echo 'package shop; class Made {{}}' > {made}/Made.java"

    def step(group, name, version, goal, **settings):
        run = tags(phase="generate-sources", goals=tags(goal=goal), configuration=tags(**settings))
        named = tags(groupId=group, artifactId=name, version=version)
        return tags(plugin=named + tags(executions=tags(execution=run)))

    generator = step(
        *("org.codehaus.mojo", "exec-maven-plugin", "3.1.0", "exec"),
        executable="sh",
        arguments=tags(argument="generate.sh"),
        sourceRoot="target/generated",
    )
    base = SHOP | java("class User { Made made; }") | {"generate.sh": script}
    base["pom.xml"] = pom(JUNIT_4, build=tags(plugins=generator))
    task = Task(tmp_path, base, FIX, right=cart(RIGHT))
    with killing(the_tests):
        assert verdicts(task.rows("compile")) == {"human": "compiles", "right": "compiles"}
