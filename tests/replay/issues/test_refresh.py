"""Only a refresh makes a study fetch again."""

import json
import shutil

import pandas as pd
import pytest
from fetching import SECRET, WITH_TOKEN, change, contents, day, up_to, write_study
from scripted_trackers import (
    GitHubByCursor,
    Issue,
    JiraServer,
)
from studies import run

from agentdebt.cli.refresh import refresh
from agentdebt.core.ledger.snapshots import latest_snapshot


def test_only_a_refresh_makes_a_run_fetch_again(serve, tmp_path, monkeypatch, capsys):
    jira, github = serve(JiraServer, 25), serve(GitHubByCursor, 25)
    jira.issues[1].changes = [change(0, "summary", "Help")]
    write_study(tmp_path, a=jira.settings(**WITH_TOKEN), b=github.settings(**WITH_TOKEN))
    targets = [f"results/projects/{name}/reported.parquet" for name in "ab"]

    def reported():
        return [pd.read_parquet(tmp_path / target).set_index("issue") for target in targets]

    output = run(tmp_path, "study.yaml", *targets, "--verbose")
    a, b = reported()
    assert sorted(a.index) == sorted(f"EXEC-{number}" for number in up_to(25))
    assert sorted(b.index) == sorted(map(str, up_to(25)))
    assert list(a.edits["EXEC-1"]) == [{"at": day(1), "field": "title", "before": "Help"}]
    assert jira.requests[0].authorization == f"Bearer {SECRET}"
    first_pages = contents(tmp_path / "resources/ledger")

    for server in (jira, github):
        server.requests.clear()
        server.issues[26] = Issue(26)
    shutil.rmtree(tmp_path / "results")
    output += run(tmp_path, "study.yaml", *targets, "--forceall")
    assert jira.requests == github.requests == []
    assert list(map(len, reported())) == [25, 25]

    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        refresh(tmp_path / "study.yaml", ["a", "c"])
    assert "no project `c`" in capsys.readouterr().err
    refresh(tmp_path / "study.yaml", ["b"])
    output += run(tmp_path, "study.yaml", *targets)
    assert list(map(len, reported())) == [25, 26]
    assert jira.requests == []
    assert contents(tmp_path / "resources/ledger").items() > first_pages.items()

    assert SECRET not in output
    assert [file for file, data in contents(tmp_path).items() if SECRET.encode() in data] == []
    assert json.loads(first_pages[min(f for f in first_pages if f.suffix == ".gz")])["format"] == 1


def test_refresh_covers_downloads_and_each_source_once(tmp_path, monkeypatch, capsys):
    (tmp_path / "issues.csv").touch()
    shared = {"file": "https://example.invalid/issues.csv"}
    study = write_study(tmp_path, a=shared, b=shared, c={"file": "issues.csv"})
    monkeypatch.chdir(tmp_path)
    ledger = tmp_path / "resources/ledger"
    latest_snapshot(ledger, shared["file"]).mkdir(parents=True)
    for _ in range(10):
        refresh(study)
    assert latest_snapshot(ledger, shared["file"]).name == "11"
    assert "c: its issues come from a local file" in capsys.readouterr().out
