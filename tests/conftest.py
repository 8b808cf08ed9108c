from pathlib import Path

import pytest
from repositories import Repository

from agentdebt import notices


@pytest.fixture
def repository(tmp_path):
    made = Repository(tmp_path / "clone")
    yield made
    for store in made.stores:
        store.__exit__()


@pytest.fixture(autouse=True)
def warnings(tmp_path, monkeypatch):
    """The messages left for the user so far."""
    inbox = tmp_path / "notices"
    monkeypatch.setattr(notices, "INBOX", inbox)
    return lambda: sorted(file.read_text() for file in inbox.glob("*"))


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]
