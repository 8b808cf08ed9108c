"""The real CK and SonarQube, downloaded and run by the workflow."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
import yaml
from repositories import Repository
from studies import command, run, table, write_lines

from agentdebt.code.analyzers.scanners import java
from agentdebt.code.analyzers.scanners.ck import JAR, Ck
from agentdebt.code.analyzers.scanners.sonarqube import sharing
from agentdebt.code.analyzers.scanners.sonarqube.scanner import SonarQube
from agentdebt.core.runtime import tools
from agentdebt.core.runtime.user_messages import UserError

pytestmark = pytest.mark.tools

SHOP, TEST = "src/main/java/shop/Shop.java", "src/test/java/shop/ShopTest.java"
OLD = "src/main/java/shop/Old.java"
BASE = {
    SHOP: """package shop;

public class Shop {
    public int price(int count) {
        return count;
    }
}
""",
    TEST: "package shop;\n\nclass ShopTest extends Shop {\n    int count;\n}\n",
    # Java 1.4, which our grammar reads and neither tool does.
    OLD: "package shop;\n\nclass Old {\n    int enum;\n}\n",
}
FIXES = {
    "human": "return count < 0 ? 0 : count;",
    # Sonar's rules give an unused local variable (S1481) 5 minutes.
    "untidy": "int unused;\n        return count < 0 ? 0 : count;",
    "breaks": "return (count;",
}
RESULTS = "results/projects/shop"
REPORT = f"{RESULTS}/sat/sonarqube/1/untidy.json"


def write_study(folder, **settings):
    project = {"repository": "shop", "issues": {"file": "issues.jsonl"}}
    models = {m: {"agent": "recorded", "predictions": f"{m}.jsonl"} for m in ("untidy", "breaks")}
    study = {"projects": {"shop": project}, "models": models, "analyzers": ["ck", "sonarqube"]}
    (folder / "study.yaml").write_text(yaml.safe_dump(study | {"verify": False} | settings))
    return "study.yaml"


def servers_of(folder):
    """The processes of the private server that a run in this folder has started."""
    found = []
    for process in psutil.process_iter(["cmdline", "cwd"]):
        if sharing.__name__ in (process.info["cmdline"] or ()):
            with suppress(psutil.Error):
                found += process.children(True) if process.info["cwd"] == str(folder) else []
    return found


def changes(folder, analyzer, model, scope="all"):
    rows = pd.read_parquet(folder / f"{RESULTS}/metrics/{analyzer}/{model}.parquet")
    return rows[rows.scope == scope].set_index("metric").assign(by=lambda r: r.after - r.before)


def scanned(folder):
    places = "resources/cache/scans/*/*.pack", "resources/cache/*/sonarqube-*/*.zip"
    return {path: path.stat().st_size for place in places for path in folder.glob(place)}


def smells_by_the_newer_scanner(folder, address):
    """No newer server is to be had from Maven, so this one is said to be one."""
    (sources := folder / "newer/sources").mkdir(parents=True)
    (sources / "Shop.java").write_text(BASE[SHOP].replace("return count;", FIXES["untidy"]))
    sonarqube = SonarQube({"server": address, "token_env": "SONAR", "scan": "whole"})
    sonarqube._version = "2025.6.0"
    assert sonarqube.settings["scanner"].version.startswith("8.0.1")
    sonarqube.scan(sources, sources.parent, 600)
    return {(finding.rule, finding.line) for finding in sonarqube.read(sources.parent).findings}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """After a run, with what was seen of the server while this process, like a job, held it."""
    folder = tmp_path_factory.mktemp("real tools")
    shop = Repository(folder / "shop")
    base = shop.commit(BASE)
    shop.git("tag", "1.0.0")
    trees = {m: {SHOP: BASE[SHOP].replace("return count;", fix)} for m, fix in FIXES.items()}
    for model in ("untidy", "breaks"):
        patch = shop.git("diff", base, shop.variant(trees[model]))
        write_lines(folder / f"{model}.jsonl", [{"instance_id": "1", "model_patch": patch}])
    issue = {"instance_id": "1", "problem_statement": "Prices are negative", "base_commit": base}
    write_lines(folder / "issues.jsonl", [issue | {"fix_commit": shop.commit(trees["human"])}])
    with pytest.MonkeyPatch.context() as patched:
        patched.chdir(folder)
        try:
            api = sharing.borrow()
            processes = servers_of(folder)
            sockets = [c for p in processes for c in p.net_connections() if c.status == "LISTEN"]
            seen = {"hosts": {c.laddr.ip.removeprefix("::ffff:") for c in sockets}}
            seen["users"] = {process.uids().effective for process in processes}
            seen["home"] = Path(processes[0].cwd())
            default = type(api)(api.address, "admin", "admin", private=True)
            seen["default_password"] = default.get("authentication/validate")["valid"]
            # The same server as a user's own, through `doctor`.
            patched.setenv("SONAR", api.token)
            keys = {"server": api.address, "token_env": "SONAR"}
            own = write_study(folder, sonarqube=keys)
            seen["doctor"] = command("agentdebt", folder, "doctor", own).stdout
            seen["whole"] = tmp_path_factory.mktemp("whole") / "study"
            shutil.copytree(folder, seen["whole"])
            own = write_study(seen["whole"], sonarqube=keys | {"scan": "whole"})
            run(seen["whole"], own, REPORT, f"{RESULTS}/metrics/sonarqube/human.parquet")
            seen["smells"] = smells_by_the_newer_scanner(folder, api.address)
            seen["projects"] = api.get("projects/search")["components"]
            seen["output"] = run(folder, write_study(folder))
            seen["alive"] = psutil.wait_procs(processes, 10)[1]
        finally:
            sharing.stop()
    return folder, seen


def test_the_private_server_is_closed_to_others_and_gone_after_the_run(study):
    seen = study[1]
    assert seen["hosts"] == {"127.0.0.1"}
    assert 0 not in seen["users"]
    assert not seen["default_password"]
    assert [p for p in seen["alive"] if p.status() != psutil.STATUS_ZOMBIE] == []
    assert not seen["home"].exists()


def test_doctor_tries_both_tools_and_leaves_nothing_on_a_users_server(study):
    assert "ok      ck: it measured" in study[1]["doctor"]
    assert "ok      sonarqube: it measured" in study[1]["doctor"]
    assert study[1]["projects"] == []


def test_the_scanner_for_newer_servers_runs_on_our_java(study):
    assert ("java:S1481", 5) in study[1]["smells"]


@pytest.mark.parametrize("scan", ["by_file", "whole"])
def test_sonarqube_prices_the_smell_that_a_patch_adds(study, scan):
    folder = study[1].get(scan, study[0])
    human, untidy = (changes(folder, "sonarqube", model).by for model in ("human", "untidy"))
    assert (human.code_smells, human.sqale_index, human.cyclomatic) == (0, 0, 1)
    assert (untidy.code_smells, untidy.sqale_index, untidy.code_lines) == (1, 5, 1)
    assert set(changes(folder, "sonarqube", "breaks").missing) == {"broken"}
    findings = pd.read_parquet(folder / f"{RESULTS}/findings/sonarqube/untidy.parquet")
    assert findings[["change", "rule", "entity", "line"]].to_numpy().tolist() == [
        ["introduced", "java:S1481", "shop.Shop#price", 5]
    ]


def test_debt_in_minutes_is_tested_answered_and_carried(study):
    for name in ("tests", "answers", "compounding"):
        assert len(table(study[0], name, analyzer="sonarqube", metric="sqale_index"))
    assert "Technical debt" in (study[0] / "results/report.html").read_text()


def test_ck_sees_each_scope_by_itself(study):
    folder = study[0]
    assert changes(folder, "ck", "human").before.noc == 1
    assert changes(folder, "ck", "human", "production").before.noc == 0
    entities = pd.read_parquet(folder / f"{RESULTS}/entity_metrics/ck/human.parquet")
    rows = entities[entities.metric == "cyclomatic"][["entity", "before", "after"]]
    assert rows.to_numpy().tolist() == [["shop.Shop", 1, 2], ["shop.Shop#price", 1, 2]]


@pytest.mark.parametrize("analyzer", ["ck", "sonarqube"])
def test_releases_and_the_file_that_the_tool_cannot_parse(study, analyzer):
    folder, seen = study
    releases = pd.read_parquet(folder / f"{RESULTS}/releases/{analyzer}.parquet")
    classes = releases[releases.metric == "classes"].set_index("scope").value
    assert classes.to_dict() == {"all": 2, "production": 1, "with_scratch": 2}
    unmeasured = pd.read_parquet(folder / f"{RESULTS}/unmeasured/{analyzer}.parquet")
    assert unmeasured[["path", "reason"]].to_numpy().tolist() == [[OLD, "skipped_by_tool"]]
    assert f"{analyzer} could not analyse 1 of the files' versions" in seen["output"]


def test_a_rerun_and_a_report_on_request_scan_nothing(study):
    folder, before = study[0], scanned(study[0])
    assert before
    shutil.rmtree(folder / RESULTS / "scans/ck")
    shutil.rmtree(folder / RESULTS / "metrics/sonarqube")
    run(folder, "study.yaml", REPORT, f"{RESULTS}/metrics/ck/human.parquet")
    assert scanned(folder) == before
    for own in (folder, study[1]["whole"]):
        report = json.loads((own / REPORT).read_bytes())
        assert list(report) == [
            *("analyzer", "issue", "model", "metrics", "entities", "findings", "before", "after")
        ]
        old, new = (report[side]["readings"] for side in ("before", "after"))
        assert [reading["path"] for reading in new] == ["", SHOP]
        for was, now in zip(old, new, strict=True):
            assert now["values"]["sqale_index"] - was["values"]["sqale_index"] == 5


def test_a_raised_time_limit_mends_a_timeout(study, tmp_path):
    folder = tmp_path / "copy"
    derived = shutil.ignore_patterns("results", "resources", ".snakemake")
    shutil.copytree(study[0], folder, ignore=derived)
    target = f"{RESULTS}/metrics/ck/human.parquet"
    output = run(folder, write_study(folder, ck={"minutes": 0.0001}), target)
    assert "raise `ck.minutes`" in output
    assert set(changes(folder, "ck", "human").missing) == {"timeout"}
    run(folder, write_study(folder), target)
    assert changes(folder, "ck", "human").by.cyclomatic == 1


def test_cks_classes_get_our_names_and_newer_syntax_is_not_half_read(tmp_path):
    files = {
        "É.java": """package p; class $A$b { static { } $A$b() { class L { void l() { } } }
            enum E { X { void x() { } }; } interface I { void f(int a); void f(); } }""",
        "Note.java": "package p; @interface Note { }",
        "Switch.java": "class Switch { int m(int a) { return switch (a) { default -> 1; }; } }",
        "Holder.java": "class Holder { record Point(int x) { } }",
    }
    sources = tmp_path / "sources"
    sources.mkdir()
    for name, text in files.items():
        (sources / name).write_text(text)
    Ck({}).scan(sources, tmp_path, 600)
    readings = Ck({}).read(tmp_path).readings
    assert {reading.path for reading in readings} == {"É.java", "Note.java"}
    assert sorted(reading.entity for reading in readings if reading.entity) == [
        *("p.$A$b", "p.$A$b#<init>", "p.$A$b.E", "p.$A$b.I", "p.$A$b.I#f", "p.$A$b.I#f")
    ]


def test_a_download_with_another_checksum_is_refused():
    with pytest.raises(UserError, match="does not have the pinned checksum"):
        tools.install_from_maven(JAR._replace(sha256="0" * 64), java.ENVIRONMENT)
