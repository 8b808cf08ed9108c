import pytest

from agentdebt.config.schema import RoleGlobs
from agentdebt.java.roles import role_by_path

CLASS = "package org.acme; class A {}"


@pytest.mark.parametrize(
    ("folder", "role"),
    [
        ("src/main/java/org/acme", "production"),
        ("src/main/java/org/acme/test", "production"),
        ("src/main/java/org/acme/resources", "production"),
        ("src/main/java/it/acme", "production"),
        ("test-support/src/main/java/org/acme", "production"),
        ("extensions/resources/src/main/java/org/acme", "production"),
        ("src/java/org/acme/test", "production"),
        ("src/org/acme/resources", "production"),
        ("src/latest/org/acme", "production"),
        ("core/src/test/java/org/acme", "test"),
        ("src/test/org/acme", "test"),
        ("src/test-jdk17/java/org/acme", "test"),
        ("src/integrationTest/java/org/acme", "test"),
        ("src/testFixtures/java/org/acme", "test"),
        ("src/it/sample/src/main/java", "test"),
        ("test/unit/org/acme", "test"),
        ("tests/src/org/acme", "test"),
        ("src/main/resources/org/acme", None),
        ("src/test/resources/sample/src/main/java", None),
        ("test/resources/sample/src/main/java", None),
        ("test-resources", None),
    ],
)
def test_role_by_path(folder, role):
    assert role_by_path(folder) == role


def roles_of_added(repository, base, paths, globs=None):
    before, after = repository.tree(base), repository.tree(dict.fromkeys(paths, CLASS))
    return {c.after.path: c.after.role for c in repository.sources(globs).changes(before, after)}


def test_only_files_added_outside_the_source_roots_are_scratch(repository):
    base = {"src/java/org/acme/A.java": CLASS, "test/unit/org/acme/T.java": CLASS}
    expected = {
        "src/java/org/other/New.java": "production",
        "test/unit/NewTest.java": "test",
        "module/src/main/java/New.java": "production",
        "Reproduce.java": "scratch",
        "src/Reproduce.java": "scratch",
        "test/Reproduce.java": "scratch",
    }
    assert roles_of_added(repository, base | {"Stray.java": "class S {}"}, expected) == expected


def test_packages_at_the_top_do_not_make_litter_production(repository):
    expected = {"org/other/New.java": "production", "Reproduce.java": "scratch"}
    assert roles_of_added(repository, {"org/acme/A.java": CLASS}, expected) == expected


def test_globs_override_the_rule(repository):
    globs = RoleGlobs(test=["checks/*"], ignore=["*/generated/*"])
    paths = ["checks/deep/C.java", "src/main/java/generated/G.java"]
    found = roles_of_added(repository, {"src/main/java/org/acme/A.java": CLASS}, paths, globs)
    assert found == {"checks/deep/C.java": "test"}
