"""Builds that the fix or a patch changes, and faults that are not theirs."""

import pytest
from maven_projects import (
    JUNIT_4,
    MULTIPLIES,
    RIGHT,
    SHOP,
    WRONG,
    Task,
    cart,
    cart_test,
    plugin,
    pom,
    tags,
    verdicts,
)

from agentdebt.code.builds.checkout import files_of
from agentdebt.code.builds.java import javac
from agentdebt.code.sources import Sources
from agentdebt.core.runtime.user_messages import UserError

pytestmark = pytest.mark.tools


def test_a_patch_is_tested_with_the_fixs_libraries_and_settings(tmp_path):
    """The fix moves from JUnit 3 to 4, and its test needs a resource that it places and filters."""
    compiler = "org.apache.maven.plugins:maven-compiler-plugin:3.13.0"
    resource = tags(
        directory="data", filtering="true", targetPath="${project.build.testOutputDirectory}/own"
    )
    build = tags(
        plugins=plugin(compiler, compilerArguments="<Xlint:unchecked/>"),
        testResources=tags(testResource=resource),
    )
    reads = """@Before public void read() { assertEquals("Shop",
        new java.util.Scanner(getClass().getResourceAsStream("/own/name")).next()); }"""
    base = {"pom.xml": pom("junit:junit:3.8.1:test")} | cart("price + count")
    fix = cart("price * count") | cart_test(MULTIPLIES + reads) | {"data/name": "${shop}"}
    fix["pom.xml"] = pom(JUNIT_4, build=build, properties=tags(shop="Shop"))
    litter = {"repro/pom.xml": pom(name="repro"), "src/main/java/shop/Cart.java.fixed": ""}
    rows = Task(tmp_path, base, fix, right=cart(RIGHT), littered=cart(WRONG) | litter).rows("tests")
    assert verdicts(rows) == {"human": "passes", "right": "passes", "littered": "fails"}


FILTERED = tags(resources=tags(resource=tags(directory="src/main/resources", filtering="true")))
PARENT = tags(groupId="invalid.synthetic", artifactId="all", version="1", relativePath="all.xml")
NAMED_BY_THE_POM = {
    "conf/test.properties": (
        pom(
            JUNIT_4,
            properties=tags(stage="test"),
            build=FILTERED + tags(filters=tags(filter="${basedir}/conf/${stage}.properties")),
        ),
        lambda name: f"shop = {name}",
    ),
    "all.xml": (
        pom(JUNIT_4, parent=PARENT, build=FILTERED),
        lambda name: pom(name="all", packaging="pom", properties=tags(shop=name)),
    ),
}


@pytest.mark.parametrize("path", NAMED_BY_THE_POM)
def test_a_file_that_the_pom_names_is_a_build_file(tmp_path, path):
    project, naming = NAMED_BY_THE_POM[path]
    reads = """@Before public void read() { assertEquals("New",
        new java.util.Scanner(getClass().getResourceAsStream("/name")).next()); }"""
    base = SHOP | {"pom.xml": project, path: naming("Old"), "src/main/resources/name": "${shop}"}
    whole = cart(RIGHT) | {path: naming("New")}
    fix, other = whole | cart_test(MULTIPLIES + reads), whole | {path: naming("Other")}
    rows = Task(tmp_path, base, fix, whole=whole, half=cart(RIGHT), other=other).rows("tests")
    expected = {"human": "passes", "whole": "passes", "half": "fails", "other": "unknown"}
    assert verdicts(rows) == expected


def test_an_excluded_test_decides_if_the_fix_changes_it_and_no_other_does(tmp_path):
    surefire = "org.apache.maven.plugins:maven-surefire-plugin:3.2.5"
    build = tags(plugins=plugin(surefire, excludes=tags(exclude="**/Cart*")))
    rows = Task(tmp_path, SHOP | {"pom.xml": pom(JUNIT_4, build=build)}).rows("tests")
    assert rows["human"]["deciding_tests"] == ["shop.CartTest#multiplies"]


def test_a_fix_whose_library_is_gone_is_not_blamed(tmp_path):
    rows = Task(tmp_path, SHOP, cart("gone.Sums.product(price, count)")).rows("compile")
    assert (rows["human"]["verdict"], rows["human"].get("compiles")) == ("unknown", None)


def test_a_maven_that_cannot_start_fails_the_job_and_leaves_no_trace(tmp_path, monkeypatch):
    task = Task(tmp_path)
    with monkeypatch.context() as broken:
        broken.setenv("JAVA_TOOL_OPTIONS", "-Dhttps.proxyPassword=synthetic-secret")
        broken.setenv("MAVEN_OPTS", "--no-such-option")
        with pytest.raises(UserError, match=r"Maven does not run.*--no-such-option") as raised:
            task.rows("compile")
    assert "synthetic-secret" not in str(raised.value)
    assert verdicts(task.rows("compile")) == {"human": "compiles"}


def test_a_tree_is_built_without_absent_data_and_published_documentation(repository):
    kept = {"Cart.java": "", "docs/guide.md": "", "docs/javadoc/Sample.java": ""}
    tree = repository.tree(kept | {"large.zip": "absent", "docs/javadoc/1.0/index.html": ""})
    with repository.store() as store:
        blob = files_of(Sources(store), tree)["large.zip"].blob
        next(repository.path.rglob(f"objects/{blob[:2]}/{blob[2:]}")).unlink()
        assert files_of(Sources(store), tree).keys() == kept.keys()


def test_a_compiler_that_is_started_anew_gives_the_same_verdicts(tmp_path, monkeypatch):
    monkeypatch.setattr(javac, "_SOURCES_PER_JVM", 1)
    rows = Task(tmp_path, right=cart(RIGHT), wrong=cart("missing")).rows("compile")
    assert verdicts(rows) == {"human": "compiles", "right": "compiles", "wrong": "does_not_compile"}
