"""Reading issues: from files, and from scripted trackers on loopback without waiting."""

import json

import pytest
from fetching import SECRET

from agentdebt.core.io import http
from agentdebt.replay.issues.collect import write_issues
from agentdebt.replay.issues.config import GitHub, Jira
from agentdebt.replay.issues.file import index_file, read_issues
from agentdebt.replay.issues.files.config import IssueFileKeys
from agentdebt.replay.issues.tracker import read_tracker
from agentdebt.replay.tables.stages import REPORTED


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that would have been slept."""
    slept = []
    monkeypatch.setattr(http, "sleep", slept.append)
    monkeypatch.setenv("TRACKER_TOKEN", SECRET)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return slept


@pytest.fixture
def serve():
    servers = []

    def start(kind, *arguments, **keywords):
        servers.append(kind(*arguments, **keywords))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def snapshot(tmp_path):
    return tmp_path / "snapshot"


@pytest.fixture
def fetch(snapshot):
    """Issues by number, after checking that none came twice."""

    def fetch_from(server, **more):
        keys = server.settings(**more)
        rows = list(read_tracker((Jira if "jira" in keys else GitHub)(**keys), snapshot))
        issues = {int(row["issue"].removeprefix("EXEC-")): row for row in rows}
        assert len(issues) == len(rows)
        return issues

    return fetch_from


@pytest.fixture
def read(tmp_path):
    def reported(content, name="issues.csv", repo=None, indexed=False, **settings):
        file, reading, index = tmp_path / name, IssueFileKeys(**settings), None
        if content is not None:
            file.write_bytes(
                (content if isinstance(content, str) else json.dumps(content)).encode()
            )
        if indexed:
            index = tmp_path / "index"
            index_file(file, reading.columns, index)
        write_issues(read_issues(file, repo, reading, index), name, tmp_path / "reported")
        return REPORTED.rows(tmp_path / "reported")

    return reported
