"""Synthetic descriptions of builds, read without Maven. The values follow Surefire's rules."""

from xml.etree.ElementTree import fromstring

import pytest
from maven_projects import tags

from agentdebt.code.builds.java.description import needed_level, read_modules
from agentdebt.code.builds.java.maven import _properties_and_profiles

CLASSES = {"a.CartTest", "a.TestTill", "a.slow.NetTest", "a.Plain"}


def described(**surefire):
    settings = f"<settings id='default-test' phase='test'>{tags(**surefire)}</settings>"
    return fromstring(tags(build=tags(module=tags(folder="/repo", surefire=settings))))


@pytest.mark.parametrize(
    ("settings", "left_out"),
    [
        ({}, {"a.Plain"}),
        ({"includes": tags(include="!*Till")}, {"a.TestTill"}),
        ({"includes": tags(include="**/*Test.java, !a.slow.**")}, CLASSES - {"a.CartTest"}),
        ({"includes": tags(include="%regex[.*/[CP].*], %regex[.*Til{1,2}.*]")}, {"a.slow.NetTest"}),
        ({"includes": "Plain, TestTill"}, {"a.CartTest", "a.slow.NetTest"}),
        ({"excludes": tags(exclude="**/slow/**, CartTest#one")}, {"a.Plain", "a.slow.NetTest"}),
        ({"includesFile": "tests.txt"}, set()),
    ],
)
def test_the_classes_of_the_suite(settings, left_out):
    (module,) = read_modules(described(**settings), 8)
    assert {name for name in CLASSES if not module.is_in_suite(name)} == left_out


def test_integration_tests_do_not_take_the_place_of_a_skipped_default():
    executions = (
        ("default-test", "test", tags(skip="true")),
        ("slow", "integration-test", tags(includes=tags(include="**/slow/**"))),
        ("unit", "test", tags(includes=tags(include="**/Cart*"))),
    )
    settings = "".join(
        f"<settings id='{i}' phase='{p}'>{own}</settings>" for i, p, own in executions
    )
    build = tags(build=tags(module=tags(folder="/repo", surefire=settings)))
    (module,) = read_modules(fromstring(build), 8)
    assert set(filter(module.is_in_suite, CLASSES)) == {"a.CartTest"}


@pytest.mark.parametrize(
    ("line", "level"),
    [
        ("-Xmx1g -Dnote=--add-opens", 8),
        ("@{argLine} --add-opens java.base/java.lang=ALL-UNNAMED", 9),
        ("-XX:+IgnoreUnrecognizedVMOptions --add-opens=java.base/java.lang=ALL-UNNAMED", 8),
        ("-Djava.security.manager=allow", 12),
    ],
)
def test_an_option_of_the_tests_asks_for_a_later_java(line, level):
    assert needed_level(described(argLine=line), "") == level


@pytest.mark.parametrize(
    ("config", "kept"),
    [
        (b"-T 1C -Da=1 -s .mvn/settings.xml -P one,!two -Db", b"-Da=1\n-Pone,!two\n-Db\n"),
        (b"# -Dold=1\r\n--define\r\na=b c\r\n--offline\r\n", b"-Da=b c\n"),
        (b'-Da="x -y" -q', b'-Da="x -y"\n'),
        (b"--activate-profiles=one\n--no-transfer-progress\n", b"-Pone\n"),
    ],
)
def test_of_maven_config_only_properties_and_profiles_are_kept(config, kept):
    assert _properties_and_profiles(config) == kept
