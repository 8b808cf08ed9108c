import pytest
from forge import Forge, ScriptedPulls

from agentdebt.core.io import http


@pytest.fixture
def forge(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Forge(tmp_path / "shop")


@pytest.fixture
def github(monkeypatch):
    monkeypatch.setattr(http, "sleep", lambda _: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = ScriptedPulls()
    yield server
    server.stop()
