"""A project with a command of its own, which leaves JUnit XML."""

import pytest
from maven_projects import RIGHT, WRONG, Task, cart, java, verdicts

# The product is two files of shell, which the tests read. That needs no JVM for each run.
RUN = r"""
check() {
    if grep -qx "$1" "$AGENTDEBT_TESTS" || ! test -s "$AGENTDEBT_TESTS"; then
        test "$3" = "$4" || failure="<failure message='expected $3, got $4'/>"
        echo "<testsuite><testcase classname='$1' name='$2'>$failure</testcase></testsuite>" \
            > "out/TEST-$1-$2.xml"
        failure=
    fi
}
mkdir -p out
. "$1/library"
. src/total
. src/name
for file in tests/*; do . "$file"; done
"""
BASE = cart("price + count") | {
    "run.sh": RUN,
    "src/total": "total() { echo $(($1 + $2)); }",
    "src/name": "name() { echo cart; }",
    "tests/NameTest": 'check shop.NameTest named cart "$(name)"; check shop.NameTest never 1 2',
}
TOTAL = {"src/total": "total() { product $1 $2; }"}
FIX = (
    cart("price * count")
    | TOTAL
    | {"tests/CartTest": 'check shop.CartTest multiplies 6 "$(total 2 3)"'}
)
PASSED = "<testsuite><testcase classname='shop.CartTest' name='multiplies'/></testsuite>"


def first(commands):
    return {"src/name": f"{commands}\nname() {{ echo cart; }}"}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("task")
    (tools := folder / "tools").mkdir()
    (tools / "library").write_text("product() { echo $(($1 * $2)); }")
    (folder / "TEST-outside.xml").write_text(PASSED)
    task = Task(
        folder,
        BASE,
        FIX,
        right=cart(RIGHT) | TOTAL | {"tests/AgentsTest": "exit", "own.sh": "exit"},
        wrong=cart(WRONG),
        regresses=TOTAL | {"src/name": "name() { echo basket; }"},
        unparsable=cart("price *") | TOTAL,
        may_lack_a_library=cart("absent.Money.ONE") | TOTAL,
        changes_the_build={"run.sh": f'mkdir out; echo "{PASSED}" > out/TEST-a.xml'} | cart(WRONG),
        brings_a_report=first("exit") | {"out/TEST-a.xml": PASSED},
        adds_a_report=first(f'echo "{PASSED}" > out/TEST-z.xml'),
        links_to_a_report=first(f"ln -s {folder}/TEST-outside.xml out/TEST-a.xml; exit"),
        leaves_no_xml=first("mkfifo out/TEST-a.xml; : > out/TEST-b.xml; exit"),
        cuts_a_report=TOTAL | first("echo '<testsuite>' > out/TEST-a.xml"),
        fills_the_disk=TOTAL | first("head -c 3000000 /dev/zero > ballast"),
    )
    build = {"command": f"sh run.sh {tools}", "mounts": [tools], "jdk": 8}
    return task.rows(runs=2, build=build, limits={"disk_gb": 0.002})


def test_the_verdicts(rows):
    assert verdicts(rows) == {
        "human": "passes",
        "right": "passes",
        "wrong": "fails",
        "regresses": "regresses",
        "unparsable": "does_not_compile",
        "may_lack_a_library": "passes",
        "changes_the_build": "unknown",
        "brings_a_report": "fails",
        "adds_a_report": "fails",
        "links_to_a_report": "fails",
        "leaves_no_xml": "fails",
        "cuts_a_report": "unknown",
        "fills_the_disk": "fails",
    }


def test_the_tests_and_their_messages_are_named(rows):
    assert rows["human"]["deciding_tests"] == ["shop.CartTest#multiplies"]
    assert rows["wrong"]["detail"] == "shop.CartTest#multiplies: expected 6, got 5"
    assert rows["regresses"]["failing"] == ["shop.NameTest#named"]
    assert "the command left no report of it" in rows["brings_a_report"]["detail"]
    assert rows["fills_the_disk"]["detail"].endswith("it wrote more than 0.002 GB of files")


def test_data_among_tests_is_the_humans_and_a_resource_the_patchs(tmp_path):
    wanted, given = "src/integrationTest/resources/total", "src/main/resources/test/total"
    run = f"""cmp {wanted} {given} || failure='<failure/>'
        echo "<testcase classname='shop.CartTest' name='a'>$failure</testcase>" > TEST-a.xml"""
    test = java("class CartTest { @org.junit.Test void a() { } }", "src/integrationTest/java")
    base = cart("1") | test | {"run.sh": run, wanted: "5", given: "5"}
    task = Task(tmp_path, base, {wanted: "6", given: "6"}, right={given: "6"}, wrong={given: "7"})
    rows = task.rows("tests", build={"command": "sh run.sh", "reports": "./TEST-*.xml"})
    assert verdicts(rows) == {"human": "passes", "right": "passes", "wrong": "fails"}


def test_a_command_under_which_no_test_passes_judges_nothing(tmp_path):
    case = "<testcase classname='a' name='b'><error message='no module named numpy'/></testcase>"
    task = Task(tmp_path, {"src/total": "old"}, TOTAL, patch={"src/total": "own"})
    row = task.rows(build={"command": f'echo "{case}" > TEST-a.xml'})["patch"]
    assert row["verdict"] == "unknown"
    assert row["detail"].endswith("passes on the human's fix; a#b: no module named numpy")


@pytest.mark.parametrize(
    ("command", "minutes", "ending"),
    [
        ("gradle-is-absent", 1, "gradle-is-absent: not found"),
        ("sleep 600", 0.01, "it ran for more than 0.01 minutes"),
    ],
)
def test_a_command_that_fails_on_the_fix_judges_nothing(tmp_path, command, minutes, ending):
    task = Task(tmp_path, {"src/total": "old"}, TOTAL, patch={"src/total": "own"})
    row = task.rows(build={"command": command}, limits={"command_minutes": minutes})["patch"]
    assert row["verdict"] == "unknown"
    assert row["detail"].startswith("`build.command` leaves no report on the human's fix")
    assert row["detail"].endswith(ending)
