from agentdebt.code.config import RoleGlobs

CLASS = "package org.acme; class A {}"

# Each folder has a colon where its package starts.
LAYOUTS = {
    "production": """
        src/main/java:org/acme  src/main/java:org/acme/test  src/main/java:org/acme/resources
        src/main/java:it/acme  test-support/src/main/java:org/acme  src/java:org/acme/test
        extensions/resources/src/main/java:org/acme  src:de/acme/resources  src/latest:org/acme
        src:it/unimi/dsi  src:uk/ac/ed/test  integration/src:org/acme
        plugins/resources/library/src/main/java:org/acme  resources/bundles/core/src:org/acme
        test-resources-core/src/main/java:org
        src/main/java:test  src/java/main:org  src/main/java17:org/resources  src/debug/java:org
        contest/src:org  src/fastest/java:org  its/src/main/java:org  src/items/java:org
    """,
    "test": """
        core/src/test/java:org/acme  src/test:org/acme  src/test-jdk17/java:org/acme
        src/integrationTest/java:org/acme  src/testFixtures/java:org/acme  src/itest/java:org/acme
        src/it/sample/src/main/java:org  src/e2e/java:org/acme  test/unit:org/acme
        tests/src:org/acme  javatests:com/acme  net/test:org/acme  src:test/acme
        app/src/androidTestDebug/java:org  src/androidTestFixtures/java:org  src/java17Test/java:org
        src/its/java:org  src/java/test:org/acme  src/integrationtest/java:org  tst:org/acme
        integrationtest:org  src/vaadin14LatestTest/java:org  src/testfixtures/java:org
        src/intTest/java:org  src/testapp/java:org  src/kafkaIT/java:org  src/it-java11/java:org
        src/main/test:org/acme  src/functional/java:org  APITests/src:org
        plugins/resources/library/src/test/java:org  src/testResources/java:org
    """,
    None: """
        src/main/resources:org/acme  src/test/resources/sample/src/main/java:org
        test/resources/sample/src/main/java:org  test-resources:org  src/test:resources
        src/main/resources/archetype-resources/src/main/java:org  test-resources/a/src/main/java:org
        src/it/resources/a/src/main/java:org  src/resources/a/src/main/java:org  resources:org
        src/examples/resources/a/src/main/java:org
        plugins/resources/library/src/main/resources:org  test/resources/src/main/java:org
    """,
}


def test_roles_by_layout(repository):
    expected, files = {}, {}
    for role, folders in LAYOUTS.items():
        for root, package in (folder.split(":") for folder in folders.split()):
            path = f"{root}/{package}/A.java"
            files[path] = f"/* package other; */ package {package.replace('/', '.')}; class A {{}}"
            expected |= {path: role} if role else {}
    tree = repository.tree(files)
    assert {source.path: source.role for source in repository.sources().of(tree)} == expected


def roles_of_added(repository, base, paths, globs=None):
    before, after = repository.tree(base), repository.tree(dict.fromkeys(paths, CLASS))
    return {c.after.path: c.after.role for c in repository.sources(globs).changes(before, after)}


def test_only_files_added_outside_the_source_roots_are_scratch(repository):
    base = {"src/java/org/acme/A.java": CLASS, "test/unit/org/acme/T.java": CLASS}
    expected = {
        "src/java/org/other/New.java": "production",
        "test/unit/NewTest.java": "test",
        "module/src/main/java/New.java": "production",
        "src/integrationTest/java/NewIT.java": "test",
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
