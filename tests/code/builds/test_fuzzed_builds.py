"""Seeded damage to what verification reads. It gives the right value or a named error."""

import os
import struct
from base64 import b64encode
from contextlib import suppress
from hashlib import sha256
from random import Random
from xml.etree.ElementTree import fromstring

import pytest

from agentdebt.code.builds.java import maven
from agentdebt.code.builds.java.class_files import surface_of
from agentdebt.code.builds.java.description import needed_level, read_modules
from agentdebt.code.builds.java.javac import Error, read_answer
from agentdebt.code.builds.java.runner import _Report
from agentdebt.code.builds.junit_xml import read_reports
from agentdebt.code.builds.workbench import CannotJudgeError
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.verification.kept import KeptVerdicts

# For a longer search: AGENTDEBT_FUZZ=100 pytest tests/code/builds/test_fuzzed_builds.py
pytestmark = pytest.mark.parametrize("seed", range(int(os.environ.get("AGENTDEBT_FUZZ", 1))))


def damaged(content, seed, count=200):
    """Copies that are cut, or have a few bytes changed, dropped or repeated."""
    random = Random(seed)
    for _ in range(count):
        at = random.randrange(len(content))
        start, end = content[:at], content[at + random.choice([1, 1, 1, 2, 8]) :]
        yield random.choice(
            [
                start,
                start + end,
                start + content[at // 2 :],
                start + random.randbytes(len(content) - len(start + end)) + end,
            ]
        )


REPORT = b"""<?xml version="1.0" encoding="UTF-8"?><testsuite name="a.B">
<testcase classname="a.B" name="passes"><system-out><![CDATA[<&]]></system-out></testcase>
<testcase classname="a.B" name="fails"><failure message="&lt;1&gt;">at</failure></testcase>
<testcase classname="a.B" name="skipped"><skipped message="no"></skipped></testcase></testsuite>"""


def test_a_damaged_report_passes_no_other_test(tmp_path, seed):
    for content in damaged(REPORT, seed):
        (tmp_path / "TEST-a.xml").write_bytes(content)
        with suppress(CannotJudgeError):
            passed = read_reports(tmp_path, "*.xml").passed
            assert not {test.partition("#")[2] for test in passed} & {"fails", "skipped"}


def line(word, *fields):
    return b" ".join([word, *map(b64encode, fields)])


def test_a_damaged_report_of_the_runner_passes_no_other_test(seed):
    said = [(b"class", b"A"), (b"began", b"good"), (b"passed", b"good"), (b"began", b"bad")]
    said += (b"failed", b"bad"), (b"passed", b"bad"), (b"done", b"")  # as JUnit 4 tells it
    lines = [line(word, name, b"") for word, name in said]
    signed = (sha256(b"%d %s key" % pair).digest() for pair in enumerate(lines))
    whole = b"".join(
        b"\n%s %s\n" % (b64encode(s), own) for s, own in zip(signed, lines, strict=True)
    )

    def read(content):
        report = _Report("key", 60)
        for at in range(0, len(content), size := 1 + seed % 97):
            report._read(content[at : at + size])
        return report.closed("it ended")

    intact = read(whole)
    assert (intact.passed, intact.failed, intact.cut_short) == ({"A#good"}, {"A#bad": ""}, False)
    for content in damaged(whole, seed):
        found = read(content)
        assert found.passed <= intact.passed
        assert found == intact or (found.cut_short and found.failed)


def test_a_damaged_answer_of_the_compiler_is_read_or_refused(seed):
    lines = line(b"file", b"/A", b"A.class", b"\xca\xfe"), line(b"error", b"/A", b"7", b"c", b"no")
    whole = b"\n".join([*lines, b"done\n"])
    intact = read_answer(whole, {"/A": "A"})
    assert intact == ({"A": {"A.class": b"\xca\xfe"}}, [Error("A", 7, "c", "no")])
    for content in damaged(whole, seed):
        with suppress(ValueError):
            assert {error.path for error in read_answer(content, {"/A": "A"}).errors} <= {"A", ""}


def text(own):
    return struct.pack(">BH", 1, len(own)) + own


# `class A extends B { public static final long n = 1; }`
CLASS_FILE = b"".join(
    [
        struct.pack(">IHHH", 0xCAFEBABE, 0, 52, 10),
        *map(text, (b"A", b"B", b"n", b"J", b"ConstantValue")),
        struct.pack(">BHBHBq", 7, 1, 7, 2, 5, 1),
        struct.pack(">5H", 32, 6, 7, 0, 1),
        struct.pack(">5HIH2H", 25, 3, 4, 1, 5, 2, 8, 0, 0),
    ]
)


def test_a_damaged_class_file_is_read_or_refused(seed):
    intact = surface_of(CLASS_FILE)
    assert (intact.supertypes, [member.name for member in intact.members]) == ((b"B",), [b"n"])
    for content in damaged(CLASS_FILE, seed, 1000):
        with suppress(CannotJudgeError):
            assert surface_of(content).supertypes
            assert not CLASS_FILE[:-1].startswith(content)


DESCRIPTION = b"""<build><module><folder>/repo</folder><property name="p">v</property>
<main><output>target/classes</output><root>src</root><settings id="a"><source>8</source>
<encoding>UTF-8</encoding><compilerArgs><arg>-Ax</arg></compilerArgs><excludes><a>x</a></excludes>
</settings><resource><directory>r</directory><targetPath>t</targetPath><include>x</include>
</resource></main><test><output>target/tests</output><settings id="a"><testRelease>8</testRelease>
</settings></test><library name="a:b" scope="test">/absent.jar</library>
<surefire><settings id="a" phase="test"><argLine>-ea</argLine><includes><a>x</a></includes>
<excludes>x</excludes><workingDirectory>w</workingDirectory><systemProperties><a>b</a>
</systemProperties><properties><configurationParameters>a=b</configurationParameters></properties>
</settings></surefire></module></build>"""
PIECES = ["${p}", "@{", "${no}", "%regex[", "]", "[", "(", "**", "/", "..", ",", "!", "#", "'", '"']
PIECES += ["\\", " ", "\n", "1.", "99999999999", "é", "--add-exports", "=", "{9999999999}", "(?i)"]


def test_any_text_in_a_description_gives_a_module(seed):
    random = Random(seed)
    for _ in range(100):
        description = fromstring(DESCRIPTION)
        # Maven itself gives the module's folder and its libraries.
        settable = [
            e for e in description.iter() if not len(e) and e.tag not in ("folder", "library")
        ]
        for element in random.sample(settable, 6):
            element.text = "".join(random.choices(PIECES, k=random.randrange(6)))
        (module,) = read_modules(description, 8)
        assert needed_level(description, "") >= 8
        assert module.executions_of("a.BTest") == list(module.executions)
        assert not module.main.compiles("/A.txt")


def test_a_damaged_build_in_the_cache_is_made_again(tmp_path, seed):
    maven._save(maven._Answer(11, DESCRIPTION, "", {"Made.java": b"a"}), file := tmp_path / "a.zip")
    intact = maven._load(file)
    assert (intact.jdk, intact.generated) == (11, {"Made.java": b"a"})
    for content in damaged(file.read_bytes(), seed):
        file.write_bytes(content)
        assert maven._load(file) in (intact, None)


def test_damaged_verdicts_give_no_other_verdict(tmp_path, seed):
    KeptVerdicts(tmp_path, "task").add("tree", verdict := {"verdict": "fails"})
    (pack,) = tmp_path.glob("*.pack")
    table, gap, entry = pack.read_bytes().partition(b"\0" * (255 * 128))
    copies = [own + gap + entry for own in damaged(table, seed, 50)]
    for content in copies + [table + gap + own for own in damaged(entry, seed, 50)]:
        pack.write_bytes(content)
        with suppress(UserError):
            assert KeptVerdicts(tmp_path, "task").find("tree") in (verdict, None)
