"""Files on which a scan by file fails, with a scripted scanner in place of SonarQube."""

import json
import re
import sys

import pytest
from measuring import keyed, measure

from agentdebt.code.analyzers.facts import facts_of, placed
from agentdebt.code.analyzers.report import Finding, Reading, Report
from agentdebt.code.analyzers.scanners import process
from agentdebt.code.analyzers.scanners.scanner import ScanError
from agentdebt.code.analyzers.scanners.sonarqube import files
from agentdebt.core.runtime.user_messages import UserError


class ScriptedScanner:
    settings, terms = {}, {"rules": {}, "grid": [1], "minutes_per_line": 30}

    def __init__(self):
        self.fault, self.scans = lambda paths: None, []

    def prepare(self):
        pass

    def scan(self, sources, output, seconds):
        self.scans.append([str(path.relative_to(sources)) for path in sources.rglob("*.java")])
        if fault := self.fault(self.scans[-1]):
            raise ScanError(fault)

    def read(self, output):
        """Skip hidden folders, turn backslashes, and word S1598, all as SonarQube does."""
        paths = [path.replace("\\", "/") for path in self.scans[-1] if "/." not in path]
        values = {"ncloc": 1, "sqale_index": 5}
        return Report(
            [Reading("file", "", path, values) for path in paths],
            [Finding("S1598", "", p, 1, "", f'not in "{p.rpartition("/")[0]}".') for p in paths],
        )


@pytest.fixture
def scanner(monkeypatch):
    scripted = ScriptedScanner()
    monkeypatch.setattr(files, "SonarQube", lambda _: scripted)
    monkeypatch.setattr(files, "blocks_of", lambda _: [])
    return scripted


@pytest.fixture
def failures(scanner, repository, tmp_path):
    tree = repository.tree({f"{name}.java": f"class {name} {{}}" for name in "ABCDE"})
    sources = repository.sources()
    (noted := tmp_path / "noted.json").write_text(json.dumps(scanner.settings))

    def measure():
        own = sources.of(tree)
        analyzer = files.SonarQubeFiles(str(noted), minutes=1)
        facts = facts_of(map(placed, own), analyzer, sources.store, tmp_path)
        return {file.path: why for file in own if (why := facts.failure(file))}

    return measure


@pytest.mark.parametrize(("said", "reason"), [("timeout ({})", "timeout"), ("a crash", "a crash")])
def test_a_failed_file_costs_no_other_its_facts_and_is_tried_again(scanner, failures, said, reason):
    scanner.fault = lambda paths: next((said.format(p) for p in paths if "D.java" in p), None)
    assert failures() == {"D.java": reason}
    scanner.fault, scanner.scans = lambda paths: None, []
    assert failures() == {}
    assert scanner.scans == [["v0/D.java"]]


def test_the_other_files_are_cached_before_a_stuck_files_next_version_is_tried(
    scanner, repository, tmp_path
):
    trees = [repository.tree({"A.java": "class A {}", "D.java": f"class D{n} {{}}"}) for n in "123"]
    sources = repository.sources()
    keys = [placed(file) for tree in trees for file in sources.of(tree)]
    (noted := tmp_path / "noted.json").write_text(json.dumps(scanner.settings))
    analyzer = files.SonarQubeFiles(str(noted), minutes=1)

    def fault(paths):
        if len(scanner.scans) == 3:
            raise KeyboardInterrupt
        return next((f"timeout ({path})" for path in paths if "D.java" in path), None)

    scanner.fault = fault
    with pytest.raises(KeyboardInterrupt):
        facts_of(keys, analyzer, sources.store, tmp_path)
    scanner.fault, scanner.scans = lambda paths: None, []
    facts_of(keys, analyzer, sources.store, tmp_path)
    assert sorted(*scanner.scans) == ["v0/D.java", "v1/D.java", "v2/D.java"]


@pytest.fixture
def patched(scanner, repository, tmp_path):
    def tables(base, changes):
        pair = repository.commit(base), repository.variant(changes)
        (noted := tmp_path / "noted.json").write_text(json.dumps(scanner.settings))
        analyzer = files.SonarQubeFiles(str(noted), minutes=1)
        return measure(repository.sources(), [pair], tmp_path, "sonarqube", analyzer)

    return tables


@pytest.mark.parametrize(
    ("old", "new", "after", "missing"),
    [
        ("a", "b", 10, None),
        (".a", ".b", 5, None),
        ("a", ".b", None, "skipped_by_tool (src/main/java/.b/A.java)"),
        (".a", "b", None, "skipped_by_tool (src/main/java/.a/A.java)"),
    ],
)
def test_moving_a_file_out_of_sight_does_not_pay_its_debt(patched, old, new, after, missing):
    old, new = (f"src/main/java/{folder}/A.java" for folder in (old, new))
    base = {old: "class A {}", "src/main/java/B.java": "class B {}"}
    row = keyed(patched(base, {old: None, new: base[old]})["metrics"])[0, "all", "sqale_index"]
    assert (row["after"], row["missing"]) == (after, missing)


@pytest.mark.parametrize(("path", "folder"), [("B.java", "."), ("b\\B.java", "b")])
def test_a_finding_keeps_its_path_and_names_no_folder_of_ours(patched, path, folder):
    (found,) = patched({"A.java": "class A {}"}, {path: "class B {}"})["findings"]
    assert (found["path"], found["message"]) == (path, f'not in "{folder}".')


def test_a_scanner_that_fails_on_everything_stops_the_run(scanner, failures):
    scanner.fault = lambda paths: "no memory"
    with pytest.raises(UserError, match=r"fails even on two small files \(no memory\)"):
        failures()


def test_the_time_limit_names_the_step_that_passed_it(tmp_path):
    stuck = "import time; print('at A'); print('at B', flush=True); time.sleep(600)"
    with pytest.raises(ScanError, match=r"^timeout \(B\)$"):
        process.run([sys.executable, "-Sc", stuck], tmp_path, 3, steps=re.compile("at (.+)"))
