"""Scripted trackers on loopback, and fetching from them without waiting."""

import pytest
from fetching import SECRET

from agentdebt.core.io import http
from agentdebt.replay.issues.config import GitHub, Jira
from agentdebt.replay.issues.tracker import read_tracker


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
