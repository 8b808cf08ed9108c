"""Synthetic reports, in the forms in which each tool was seen to write them."""

import pytest

from agentdebt.code.builds import junit_xml
from agentdebt.code.builds.workbench import CannotJudgeError


def case(name, inner="", group="a.B"):
    return f"<testcase name='{name}' classname='{group}' time='0.1'>{inner}</testcase>"


def suite(*cases):
    return f"<testsuite name='a.B'><properties/>{''.join(cases)}<system-out/></testsuite>"


@pytest.fixture
def read(tmp_path):
    def read(content):
        content = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "TEST-a.xml").write_bytes(content)
        return junit_xml.read_reports(tmp_path, "**/TEST-*.xml")

    return read


ERROR = "<error message='no'/>"


@pytest.mark.parametrize(
    "whole",
    [
        pytest.param(case("a.B", ERROR), id="Surefire 2"),
        pytest.param(case("", ERROR), id="Surefire 3"),
        pytest.param(case("classMethod", "<failure message='no'/>"), id="Gradle"),
        pytest.param(case("a.B", ERROR, "junit.framework.TestSuite"), id="Ant"),
    ],
)
def test_a_failed_set_up_is_the_whole_classs(read, whole):
    found = read(suite(whole))
    assert (found.groups, found.failed) == ({"a.B"}, {"a.B#": "no"})


@pytest.mark.parametrize(
    ("cases", "passed", "failed"),
    [
        (case("c", "<flakyFailure message='no'/>"), {"a.B#c"}, {}),
        (case("c", "<failure>no</failure><rerunFailure message='b'/>"), set(), {"a.B#c": "no"}),
        (case("c") + case("c", ERROR) + case("c"), set(), {"a.B#c": "no"}),
        (case("c", "<skipped type='pytest.xfail'/>"), set(), {}),
        (case("c").replace("time", "status='notrun' time"), set(), {}),
        (case("c", "<system-out><![CDATA[<failure/>]]></system-out>"), {"a.B#c"}, {}),
        (case("t[bob@faced.com, pkg@2024]"), {"a.B#t[bob@faced.com, pkg@2024]"}, {}),
        (case("[1] a.C@1b6d3586"), {"a.B#[1] a.C"}, {}),
        (case("c[a.B$$Lambda$12/0x0000000800c0a208@4e25154f]"), {"a.B#c[a.B$$Lambda]"}, {}),
    ],
)
def test_reruns_skips_and_names_that_never_recur(read, cases, passed, failed):
    found = read(suite(cases))
    assert (found.groups, found.passed, found.failed) == ({"a.B"}, passed, failed)


USUAL = suite(case("é"), case("d", "<failure message='&lt;&#233;'/>"))


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(USUAL.encode("utf-8-sig"), id="BOM"),
        pytest.param(USUAL.encode("utf-16"), id="UTF-16"),
        pytest.param(
            f"<?xml version='1.0' encoding='latin1'?>{USUAL}".encode("latin1"), id="Latin"
        ),
        pytest.param("<testsuites>" * 50_000 + USUAL + "</testsuites>" * 50_000, id="deep"),
    ],
)
def test_other_encodings_and_depths(read, content):
    found = read(content)
    assert (found.passed, found.failed) == ({"a.B#é"}, {"a.B#d": "<é"})


SWELLING = "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(10))


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(USUAL[:-20], id="cut"),
        pytest.param(USUAL.replace("d'", "\x1b'"), id="control character"),
        pytest.param(USUAL.replace("&lt;", "&nbsp;"), id="unknown entity"),
        pytest.param(f"<!DOCTYPE a [<!ENTITY e0 'a'>{SWELLING}]><a>&e10;</a>", id="swelling"),
        pytest.param("<!DOCTYPE a [<!ENTITY e SYSTEM 'TEST-a.xml'>]><a>&e;</a>", id="external"),
        pytest.param(f"<?xml version='1.0' encoding='none'?>{USUAL}", id="unknown encoding"),
        pytest.param(f"<?xml version='1.0' encoding='big5'?>{USUAL}", id="wide encoding"),
    ],
)
def test_a_report_that_cannot_be_read_is_named(read, content):
    with pytest.raises(CannotJudgeError, match=r"cannot be read, TEST-a\.xml: \w"):
        read(content)


def test_a_report_may_be_empty_but_not_huge(read, monkeypatch):
    monkeypatch.setattr(junit_xml, "_LARGEST_MB", 0.0001)
    assert not read("").groups
    with pytest.raises(CannotJudgeError, match=r"it has more than 0\.0001 MB"):
        read(USUAL)
