"""What an earlier agentdebt stored opens in this one."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from scripted_endpoint import serve
from storing import ADDRESS, COMMENT, LEDGER, SAMPLES, answer, pages, scanned, write_clone
from studies import command, run, table

from agentdebt.core.ledger.attempts import SUMMARY, AttemptLedger
from agentdebt.core.ledger.spending import Spending
from agentdebt.core.rating.sheets import read_labels
from agentdebt.core.runtime.cache import check_format
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.review.encoder import Encoder
from agentdebt.review.service.queue import Queue


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.name)
def sample(request):
    return request.param


@pytest.fixture(autouse=True)
def folder(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(sample, tmp_path / "study"))
    return tmp_path / "study"


@pytest.fixture
def address(monkeypatch):
    """Of an endpoint that must not be asked."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serve(None) as endpoint:
        yield endpoint.address
    assert endpoint.requests == []


def test_a_study_finds_its_attempts_facts_and_labels(sample, folder, address):
    write_clone()
    study = folder / "study.yaml"
    study.write_text(study.read_text().replace(ADDRESS, address))
    run(
        folder,
        study,
        "results/tables/attempts.csv",
        "results/tables/protocol.csv",
        "results/audit/labels.parquet",
    )
    assert table(folder, "attempts")[["status", "requests"]].to_numpy().tolist() == [["applied", 1]]
    with ZipFile("replication.zip").open("results/audit/labels.parquet") as then:
        labels = pd.read_parquet(then)[["case", "rater", "label"]]
    assert len(labels)
    pd.testing.assert_frame_equal(
        pd.read_parquet("results/audit/labels.parquet")[labels.columns], labels
    )

    if sample == SAMPLES[-1]:  # An analyzer's new version leaves an earlier one's facts unused.
        kept, now = ({f.name for f in top.glob("*/cache/facts/*/*/*")} for top in (sample, folder))
        assert kept == now != set()
    # If these differ, an analyzer's facts have changed, and its `version` has not.
    metrics = Path("results/projects/p/metrics/syntax/m.parquet")
    from_the_sample = metrics.read_bytes()
    shutil.rmtree("resources/cache/facts")
    run(folder, study, metrics, "--force")
    assert metrics.read_bytes() == from_the_sample


def test_the_ledgers_answers_pages_and_total(address):
    assert answer(address) == "Stored."
    assert [page.items for page in pages([])] == [[{"key": "P-1"}], [{"key": "P-2"}]]
    assert Spending(LEDGER).total()[:2] == (2, 2100)


def test_scans_vectors_and_the_reviewers_queue():
    check_format()
    assert scanned(0) == 77
    encoder = Encoder()
    fresh, encoder.embed = encoder.embed(COMMENT.hunk), None
    np.testing.assert_allclose(encoder.with_vectors([COMMENT])[0].hunk_vector, fresh, atol=1e-5)
    assert Queue(Path("resources/queue.sqlite")).take("review")[1:3] == ("example/shop", 1)


def test_the_archive_replicates(folder):
    done = command("agentdebt", folder, "replicate", "replication.zip")
    assert done.returncode == 0, done.stdout
    assert "matches  tables/audit.csv" in done.stdout


def test_a_later_format_is_refused_and_not_misread(address):
    for file in LEDGER.rglob("*.json.gz"):
        entry = json.loads(gzip.decompress(file.read_bytes()))
        file.write_bytes(gzip.compress(json.dumps(entry | {"format": 99}).encode()))
    Path("resources/cache/format").write_text("99")
    (sheet := Path("later.csv")).write_text("case,answer,format\nc-1,both,99\n")
    (key,) = attempts = AttemptLedger(LEDGER)
    with ZipFile(attempts.file(key), "w") as entry:
        entry.writestr(SUMMARY, '{"format": 99}')
    with closing(sqlite3.connect(queue := Path("resources/queue.sqlite"))) as database:
        database.execute("pragma user_version = 99")
    readers = check_format, lambda: pages([]), lambda: answer(address)
    readers += lambda: attempts.summary(key), lambda: Queue(queue)
    for read in (*readers, lambda: read_labels([sheet], ["both"], {})):
        with pytest.raises(UserError, match="written by a later agentdebt"):
            read()


@pytest.mark.parametrize("lost", [1, 100, 5000])
def test_a_cached_file_that_is_cut_short_is_named(lost):
    scans = Path("resources/cache/scans")
    for file in (*scans.rglob("lines"), *scans.rglob("*.pack"), *Path().rglob("vectors-*")):
        file.write_bytes(file.read_bytes()[:-lost])
    with pytest.raises(UserError, match=r"scans/scripted-\S+ is damaged; delete it"):
        scanned(0)
    with pytest.raises(UserError, match=r"vectors-\S+ (is damaged|cannot be used)"):
        Encoder().with_vectors([COMMENT])
