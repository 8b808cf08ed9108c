"""The rules for whole-repository tools, on real git trees with a scripted tool."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest
from measuring import assessed

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.report import Finding, Reading, Report
from agentdebt.code.analyzers.scanners.files import ScannedFiles
from agentdebt.code.analyzers.scanners.jobs import gather, save
from agentdebt.code.analyzers.scanners.runner import ScanRunner, unpack
from agentdebt.code.analyzers.scanners.scan_states import ScanJob
from agentdebt.code.analyzers.scanners.scanner import ScanError
from agentdebt.core.runtime.packs import Packs
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.patches.patches import Attempt

A, B, TEST = "src/main/java/A.java", "src/main/java/B.java", "src/test/java/ATest.java"
LINES = Metric(
    *("scripted", "lines", "", "", "", "higher", "sum", "", "", True, False, ""),
    sources={"class": ("length",)},
)


def java(name, *statements):
    """Four lines, and one for each statement."""
    return "\n".join([f"class {name} {{", "void m() {", *statements, "}", "}\n"])


class ScriptedScanner:
    """Counts lines. Words in the sources make it fail, or find something."""

    def __init__(self, version=1, dead=False, patient=False):
        self.settings, self.dead, self.patient, self.shown = {"v": version}, dead, patient, []

    def prepare(self):
        pass

    def scan(self, sources, output, seconds):
        paths = (path for path in sources.rglob("*") if path.is_file())
        files = {str(path.relative_to(sources)): path.read_text() for path in paths}
        self.shown.append(sorted(files))
        (output / "files.json").write_text(json.dumps(files))
        if self.dead or "crash" in str(files):
            raise ScanError(f"it crashed in {sources}/{A}")
        if "slow" in str(files) and not self.patient:
            raise ScanError("timeout")

    def read(self, output):
        files = json.loads((output / "files.json").read_text())
        readings = [
            Reading("class", Path(path).stem, path, {"length": text.count("\n")})
            for path, text in files.items()
            if "skip" not in text and "class" in text
        ]
        lines = [(p, n, t) for p in files for n, t in enumerate(files[p].splitlines(), 1)]
        smells = ("smell();", "old();" if "deprecate" in str(files) else "")
        return Report(
            readings, [Finding(t, "", p, n, "", "", t) for p, n, t in lines if t in smells]
        )


@pytest.fixture
def survey(repository, tmp_path):
    repository.commit({A: java("A"), B: java("B", "old();"), TEST: java("ATest"), "pom.xml": ""})

    def surveyed(files, scanner=None):
        base, tree = repository.tree(), repository.variant(files)
        sources = repository.sources()
        tool = ScanRunner("scripted", scanner or ScriptedScanner(), 1, tmp_path / "cache")
        made = ScanJob("p", tool.report, ScannedFiles(sources), [LINES])
        made.patch(assessed(sources, base, Attempt(tree)))
        return made

    return surveyed


def values(survey):
    rows = survey.rows()["metrics"]
    return {row["scope"]: (row["before"], row["missing"] or row["after"]) for row in rows}


def test_each_scope_is_scanned_with_its_own_files_alone(survey):
    scanner = ScriptedScanner()
    found = values(survey({A: java("A", "a();"), "Litter.java": java("Litter")}, scanner))
    assert found == {"production": (9, 10), "all": (13, 14), "with_scratch": (13, 18)}
    assert Counter(map(tuple, scanner.shown)) == {
        (A, B): 2,
        (A, B, TEST): 2,
        ("Litter.java", A, B, TEST): 1,
    }


def test_a_set_of_files_is_scanned_once_for_each_version_of_the_tool(survey):
    patch, scanners = {TEST: java("ATest", "a();")}, [ScriptedScanner(v) for v in (1, 1, 2)]
    found = [values(survey(patch, scanner)) for scanner in scanners]
    assert found == [{"production": (9, 9), "all": (13, 14), "with_scratch": (13, 14)}] * 3
    assert [len(scanner.shown) for scanner in scanners] == [3, 0, 3]


def test_the_cache_is_named_by_gits_own_id_of_the_files(survey, repository, tmp_path):
    survey({})
    tree = repository.variant({"pom.xml": None, TEST: None})
    (folder,) = tmp_path.glob("cache/scans/*")
    assert Packs(folder).find(tree)


def test_a_tools_output_comes_back_from_the_cache_as_it_was_left(survey):
    left = {"a/b/c": b"\0\xff", ".hidden": b"", os.fsdecode(b"\xe9"): b"x"}

    class Untidy(ScriptedScanner):
        def scan(self, sources, output, seconds):
            super().scan(sources, output, seconds)
            unpack(left, output)
            (output / "empty").mkdir()

        def read(self, output):
            assert {name: (output / name).read_bytes() for name in left} == left
            assert (output / "empty").is_dir()
            return super().read(output)

    first, again = Untidy(), Untidy()
    assert values(survey({}, first)) == values(survey({}, again))
    assert (len(first.shown), again.shown) == (2, [])


def test_an_unparsable_file_is_not_scanned_and_its_change_is_unknown(survey, repository):
    repository.commit({B: "class B {"})
    made = survey({A: java("A", "a();"), "src/test/java/New.java": "class {"})
    assert values(made)["production"] == (4, 5)
    assert values(made)["all"][1] == "unparsable (src/test/java/New.java)"
    assert {(row["path"], row["reason"]) for row in made.rows()["unmeasured"]} == {
        (B, "unparsable"),
        ("src/test/java/New.java", "unparsable"),
    }


def test_a_broken_patch_has_its_status_for_a_value(survey):
    assert values(survey({A: "class A {"}))["all"] == (13, "broken")


def test_a_crash_costs_only_the_scopes_that_it_hits(survey, tmp_path, warnings):
    made = survey({A: java("A", "a();"), TEST: java("ATest", "crash();")})
    failed = (13, f"it crashed in {A}")
    assert values(made) == {"production": (9, 10), "all": failed, "with_scratch": failed}
    save(made, tmp_path / "saved")
    gather("p", "scripted", [tmp_path / "saved"])
    assert "no values for 1 of the states, such as 1/m (it crashed" in warnings()[0]


def test_a_failure_is_tried_again_by_a_later_job_only(survey):
    patch, hasty = {TEST: java("ATest", "slow();")}, ScriptedScanner()
    assert values(survey(patch, hasty))["all"] == (13, "timeout")
    assert len(hasty.shown) == 3
    patient = ScriptedScanner(patient=True)
    assert values(survey(patch, patient))["all"] == (13, 14)
    assert len(patient.shown) == 1


def test_a_failure_that_does_not_recur_is_no_result(survey):
    class Disturbed(ScriptedScanner):
        def scan(self, sources, output, seconds):
            self.dead = not self.shown  # as when a child of the tool is killed
            super().scan(sources, output, seconds)

    made = survey({A: java("A", "a();")}, Disturbed())
    assert values(made)["all"] == (13, 14)
    assert not made.rows().get("failures")


def test_a_tool_that_fails_on_anything_stops_the_run(survey):
    with pytest.raises(UserError, match="fails even on two small files"):
        survey({}, ScriptedScanner(dead=True))


@pytest.mark.parametrize(
    ("before", "after"),
    [("a();", "skip();"), ("skip();", "a();"), ("skip();", "skip(1);")],
    ids=["after", "before", "both"],
)
def test_a_changed_file_that_the_tool_skips_is_no_change_in_debt(survey, repository, before, after):
    repository.commit({A: java("A", before)})
    made = survey({A: java("A", after)})
    assert values(made)["all"][1] == f"skipped_by_tool ({A})"
    assert not made.rows().get("entity_metrics")


def test_a_skipped_file_that_the_patch_leaves_alone_is_only_listed(survey, repository):
    repository.commit({B: java("B", "skip();"), "src/main/java/package-info.java": "package p;"})
    made = survey({A: java("A", "a();")})
    assert values(made)["production"] == (4, 5)
    assert [(r["path"], r["reason"]) for r in made.rows()["unmeasured"]] == [(B, "skipped_by_tool")]


def test_entities_and_findings_also_in_a_file_that_the_patch_leaves_alone(survey, repository):
    repository.commit({A: java("A", "smell();"), TEST: java("ATest", "smell();")})
    rows = survey({A: java("A", "deprecate();", "smell();"), TEST: java("ATest")}).rows()
    assert {(r["entity"], r["role"], r["before"], r["after"]) for r in rows["entity_metrics"]} == {
        ("A", "production", 5, 6),
        ("ATest", "test", 5, 4),
    }
    assert [(r["change"], r["rule"], r["entity"], r["line"]) for r in rows["findings"]] == [
        ("introduced", "old();", "B#m", 3),
        ("removed", "smell();", "ATest#m", 3),
    ]


def test_a_damaged_cache_is_named(survey, tmp_path):
    survey({})
    pack = next(tmp_path.glob("cache/scans/*/*.pack"))
    pack.write_bytes(pack.read_bytes()[:-1])
    with pytest.raises(UserError, match=rf"{pack.name} is damaged; delete it"):
        survey({})
    pack.unlink()
    assert values(survey({}))["all"] == (13, 13)
