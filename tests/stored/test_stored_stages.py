"""What the stages from version 0.2.0 on have stored opens in this agentdebt."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from scripted_endpoint import serve
from storing import LEDGER
from storing_stages import SAMPLES, build, note_results, point_at, write_clones
from studies import command, run, table

from agentdebt.core.ledger.attempts import TRANSCRIPT, AttemptLedger
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.atif import trajectory
from agentdebt.replay.attempts.transcript import exchanges


@pytest.fixture(autouse=True, params=SAMPLES, ids=lambda sample: sample.name)
def folder(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "study"))
    return tmp_path / "study"


def test_each_apis_transcript_and_the_chained_attempt_are_read():
    ledger, found = AttemptLedger(LEDGER), []
    for key in ledger:
        summary, lines = ledger.summary(key), ledger.read(key, TRANSCRIPT).splitlines()
        steps = trajectory(summary, exchanges(lines), {})["steps"]
        assert [step["message"] for step in steps[:2]] == ["Hello", "Stored."]
        found.append((summary["model"], bool(summary.get("chained_from"))))
    independent = [(api, False) for api in ("chat", "messages", "responses")] * 2
    assert sorted(found) == sorted([*independent, ("chat", True)])


def test_test_results_stay_tied_to_their_patches():
    with pytest.raises(UserError, match="describes other patches"):
        note_results("b" * 40)
    note_results("a" * 40)


def test_a_build_is_not_described_again(monkeypatch):
    monkeypatch.delattr("agentdebt.code.builds.java.maven._run_maven")
    stored = build()
    assert (stored.jdk, len(stored.modules)) == (8, 1)
    assert list(stored.generated.values()) == [b"package shop;\npublic class Made {}\n"]


@pytest.mark.tools
def test_the_study_finds_its_chain_labels_caches_and_freeze(folder, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    write_clones()
    compared = {
        "results/audit/labels.parquet": ["case", "rater", "label"],
        "results/field/pair_labels.parquet": ["case", "label"],
        "results/projects/p/verified.parquet": ["issue", "model", "verdict"],
        "results/projects/p/metrics/syntax/chat.parquet": ["metric", "before", "after"],
        "results/field/parts/pulls/debt/metrics.parquet": ["metric", "before", "after"],
    }
    tables = (f"results/tables/{name}.csv" for name in ("chained_attempts", "protocol"))
    with serve(None) as endpoint:
        point_at(endpoint.address)
        run(folder, "study.yaml", *compared, *tables, "--cores", "1")
    assert endpoint.requests == []
    assert list(table(folder, "chained_attempts", status="applied")["issue"]) == ["t-2"]
    assert not table(folder, "protocol", part="sample")["deviates"].any()
    for file, columns in compared.items():
        with ZipFile("replication.zip").open(file) as archived:
            then = pd.read_parquet(archived, columns=columns)
        assert len(then)
        pd.testing.assert_frame_equal(pd.read_parquet(file, columns=columns), then)


@pytest.mark.tools
def test_the_archive_with_a_chain_and_fields_debt_replicates(folder):
    done = command("agentdebt", folder, "replicate", "replication.zip", "--cores", "1")
    assert done.returncode == 0, done.stdout
    for name in ("tables/compounding.csv", "tables/chained_pairs.csv", "field/answers.csv"):
        assert f"matches  {name}" in done.stdout
    # By the script's making, each step adds one TODO.
    own = {"model": "chat", "trajectory": "chained", "metric": "admitted_debt"}
    assert list(table(Path("replication"), "compounding", **own)["difference"]) == [0, 1, 2]
