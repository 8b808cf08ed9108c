"""Shared and downloaded files of issues, through Snakemake and a server on this machine."""

import base64
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pydantic import SecretStr
from studies import run

from agentdebt.core.ledger.downloads import downloaded
from agentdebt.core.ledger.snapshots import start_snapshot
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.tables.stages import REPORTED

SHARED = b"""project_name,issue_id,title,body,state
a#one,ONE-1,First,Text,closed
a#two,TWO-1,Second,Text,closed
a#one,ONE-2,Third,Text,closed
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers["Authorization"]))
        status, body, unsent = server.answers.pop(0) if server.answers else (200, SHARED, 0)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body) + unsent))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as made:
        made.requests, made.answers = [], []
        made.address = f"http://me:hunter2@127.0.0.1:{made.server_port}/d/all.csv?token=hunter3"
        threading.Thread(target=made.serve_forever, args=[0.01], daemon=True).start()
        yield made
        made.shutdown()


def read_projects(folder, file, *names):
    """What Snakemake printed, and each project's issues."""
    (folder / "clone").mkdir(exist_ok=True)
    projects = {
        n: {"repository": "clone", "issues": {"file": file, "repo": f"a/{n}"}} for n in names
    }
    (folder / "study.yaml").write_text(json.dumps({"projects": projects}))
    targets = [f"results/projects/{name}/reported.parquet" for name in names]
    printed = run(folder, "study.yaml", *targets)
    return printed, [[row["issue"] for row in REPORTED.rows(folder / t)] for t in targets]


def test_a_shared_csv_is_parsed_once_and_a_new_project_reruns_no_other(tmp_path):
    (tmp_path / "all.csv").write_bytes(SHARED)
    printed, _ = read_projects(tmp_path, "all.csv", "one")
    assert "Sorting a shared file" in printed
    assert "one: reading issues" in printed
    printed, issues = read_projects(tmp_path, "all.csv", "one", "two")
    assert issues == [["ONE-1", "ONE-2"], ["TWO-1"]]
    assert "Sorting a shared file" not in printed
    assert "one: reading issues" not in printed


def test_an_address_is_fetched_once_until_a_refresh_and_keeps_its_secrets(tmp_path, server):
    printed, issues = read_projects(tmp_path, server.address, "one", "two")
    assert issues == [["ONE-1", "ONE-2"], ["TWO-1"]]
    credentials = "Basic " + base64.b64encode(b"me:hunter2").decode()
    assert server.requests == [("/d/all.csv?token=hunter3", credentials)]

    start_snapshot(tmp_path / "resources/ledger", server.address)
    server.answers = [(200, SHARED.replace(b"ONE-2", b"ONE-3"), 0)]
    printed_again, issues = read_projects(tmp_path, server.address, "one")
    assert (issues, len(server.requests)) == ([["ONE-1", "ONE-3"]], 2)

    assert "hunter" not in printed + printed_again
    files = (file for file in tmp_path.rglob("*") if file.is_file())
    assert [file.name for file in files if b"hunter" in file.read_bytes()] == ["study.yaml"]


def test_jobs_that_start_together_share_one_download(tmp_path, server):
    with ThreadPoolExecutor(4) as pool:
        files = list(pool.map(downloaded, [SecretStr(server.address)] * 4, [tmp_path / "1"] * 4))
    assert [file.read_bytes() for file in files] == [SHARED] * 4
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((404, b"", 0), "all.csv answered with status 404"),
        ((200, SHARED[:60], 10), "all.csv could not be downloaded whole"),
        ((200, b"\n<!DOCTYPE html><p>Log in", 0), "all.csv is a web page"),
    ],
)
def test_a_failed_download_is_not_kept(tmp_path, server, answer, message):
    server.answers = [answer, (503, b"", 0)]
    with pytest.raises(UserError, match=message) as error:
        downloaded(SecretStr(server.address), tmp_path / "1")
    assert "hunter" not in str(error.value)
    assert downloaded(SecretStr(server.address), tmp_path / "1").read_bytes() == SHARED
